"""All that the judge says of a stored fit, as MLflow's tags and metrics."""

from dataclasses import dataclass, field
from typing import Any

from runner.errors import InputError
from runner.expressions import Expr, evaluate
from runner.judge.measures import chi2_per_dof, errors, free_constants, tree_distance
from runner.judge.tidy import tidy, tidy_truth
from runner.judge.verdict import JUDGE_VERSION, Verdict, assess, check_dimensions
from runner.record import Record

_FRONT_SECONDS = 2.0


@dataclass
class Scores:
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    front: list[dict[str, Any]] = field(default_factory=list)
    formula: Expr | None = None
    verdict: Verdict | None = None


def score(record: Record) -> Scores:
    problem, fit = record.problem, record.fit
    scores = Scores({"judge_version": str(JUDGE_VERSION)})
    if truth := tidy_truth(problem):
        scores.tags |= {"truth": truth.text, "truth_latex": truth.latex}
        scores.metrics |= {"recovered": 0, "truth_nodes": truth.nodes}
        if problem.definition.paper_nodes:
            scores.metrics["truth_nodes_paper"] = problem.definition.paper_nodes
    if fit.expression is None:
        return scores
    try:
        scores.formula = formula = problem.parse(fit.expression)
    except InputError as error:  # mapping back to the user's variables can pass the size limit
        scores.tags |= {"reason": str(error)} | ({"verdict": "undecided"} if truth else {})
        return scores

    if truth:
        scores.verdict = assess(problem, fit.expression, record.params["noise"])
    readable = scores.verdict.tidy if scores.verdict else tidy(formula, problem)
    scores.tags |= {"tidy": readable.text, "latex": readable.latex}
    scores.metrics |= {
        "nodes": formula.size,
        "tidy_nodes": readable.nodes,
        **_errors(record, formula),
    }
    dimensions_ok, fault = check_dimensions(formula, problem)
    if dimensions_ok is not None:
        scores.metrics["dimensions_ok"] = dimensions_ok
        scores.tags["dimensions"] = fault or "consistent"
    if truth and (verdict := scores.verdict):
        scores.tags |= {"verdict": verdict.status, "reason": verdict.reason}
        scores.metrics |= {
            "recovered": verdict.recovered,
            "recovered_up_to_constant": verdict.up_to_constant,
            "tree_distance": tree_distance(readable, truth),
        }
    scores.front = [row for text in fit.front if (row := _member(record, text, scores.verdict))]
    if truth:
        scores.metrics["front_recovered"] = any(row["verdict"] == "exact" for row in scores.front)
    return scores


def _errors(record: Record, formula: Expr) -> dict[str, float]:
    problem = record.problem
    found: dict[str, float] = {}
    for part, points in vars(record.dataset).items():
        columns = points.columns(problem.inputs)
        predicted = evaluate(formula, columns)
        found |= {f"{part}_{name}": value for name, value in errors(predicted, points).items()}
        if points.errors is None:
            continue
        fitted = free_constants(formula, points, problem.inputs) if part == "train" else 0
        chi2 = {f"{part}_chi2_per_dof": chi2_per_dof(predicted, points, fitted)}
        if problem.truth:
            chi2[f"truth_{part}_chi2_per_dof"] = chi2_per_dof(
                evaluate(problem.truth, columns), points, 0
            )
        found.update((name, value) for name, value in chi2.items() if value is not None)
    return {"mse": found.get("test_mse", found["train_mse"]), **found}


def _member(record: Record, text: str, best: Verdict | None) -> dict[str, Any] | None:
    problem, train, chosen = record.problem, record.dataset.train, text == record.fit.expression
    try:
        formula = problem.parse(text)
    except InputError:
        return None
    predicted = evaluate(formula, train.columns(problem.inputs))
    mse = errors(predicted, train)["mse"]
    row: dict[str, Any] = {"nodes": formula.size, "train_mse": mse, "chosen": chosen}
    if best:
        verdict = best if chosen else assess(problem, text, record.params["noise"], _FRONT_SECONDS)
        row["verdict"] = verdict.status
    return {**row, "expression": text}
