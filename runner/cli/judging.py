"""The `judge` command."""

from runner.judge.measures import tree_distance
from runner.judge.tidy import tidy_truth
from runner.judge.verdict import assess
from runner.problems.catalogue import load_problem


def judge_command(problem: str, expression: str, overrides: list[str]) -> None:
    if overrides:
        from runner.config import job_for, quoted  # Hydra would double the time of a plain call

        job = job_for([f"problem={quoted(problem)}", *overrides])
        verdict = assess(job.problem, expression, job.settings.noise)
    else:
        verdict = assess(load_problem(problem), expression)
    truth, paper = tidy_truth(verdict.problem), verdict.problem.definition.paper_nodes
    assert truth
    lines = {
        "verdict": f"{verdict.status} ({'Y' if verdict.recovered else 'N'}): {verdict.reason}",
        "formula": verdict.tidy.text,
        "LaTeX": verdict.tidy.latex,
        "truth": truth.text,
        "dimensions": verdict.dimension_fault
        or ("consistent" if verdict.dimensions_ok else "not declared"),
        "nodes": f"{verdict.formula.size}; the truth has {truth.nodes}"
        + f" ({paper} in the paper)" * bool(paper),
        "tree distance": f"{tree_distance(verdict.tidy, truth):.2f}",
        "SRBench rule": ("" if verdict.up_to_constant else "not ")
        + "the law up to an added or multiplied constant",
    }
    for label, text in lines.items():
        print(f"{label:<15}{text}")
