"""The judge on the labelled cases, beside SRBench's check if a clone of SRBench is given."""

import argparse
import importlib
import io
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import runner
from benchmarks.timing import scratch
from runner.folders import ROOT
from runner.judge.deadline import OutOfTime, time_limit

Check = Callable[[runner.Problem, str], bool]


def measure(name: str, check: Check, cases: Sequence[dict[str, Any]]) -> None:
    problems = {name: runner.load_problem(name) for name in {case["problem"] for case in cases}}
    times, right = [], 0
    for case in cases:
        started = perf_counter()
        right += check(problems[case["problem"]], case["expression"]) == case["recovered"]
        times.append(1000 * (perf_counter() - started))
    print(f"{name}: {right} of {len(cases)} right")
    print(f"  median {median(times):.1f} ms, most {max(times):.0f} ms")


def ours(problem: runner.Problem, expression: str) -> bool:
    return runner.assess(problem, expression).recovered


def srbenchs(clone: Path) -> Check:
    sys.path.append(str(clone.absolute() / "experiment"))
    assess = importlib.import_module("assess_symbolic_model").assess_symbolic_model_from_file

    def check(problem: runner.Problem, expression: str) -> bool:
        """It reads the names from a data file, and the law from that file's description."""
        Path("law.tsv").write_text("\t".join([*problem.inputs, "target"]) + "\n")
        Path("metadata.yaml").write_text(f"description: y = {problem.truth}")
        Path("r").write_text(
            json.dumps({"algorithm": "", "symbolic_model": expression, "r2_test": 1})
        )
        with suppress(OutOfTime), time_limit(10), redirect_stdout(io.StringIO()):
            assess("r", "./law.tsv")
            found = json.loads(Path("r.updated").read_text())
            return any(value is True for key, value in found.items() if "_is_" in key)
        return False

    return check


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--srbench", type=Path, metavar="CLONE")
    clone = parser.parse_args().srbench
    lines = (ROOT / "tests/data/cases.jsonl").read_text().splitlines()
    labelled = [json.loads(line) for line in lines]
    measure("Phy-SRBench", ours, labelled)
    if clone:
        theirs = srbenchs(clone)
        with scratch():
            measure("Phy-SRBench, every fifth case", ours, labelled[::5])
            measure("SRBench, every fifth case", theirs, labelled[::5])
