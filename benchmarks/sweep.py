"""Table 3's 15 problems with PySR: our sweep, a plain loop, and a fresh process for each job."""

import argparse
import shlex
from pathlib import Path

import numpy as np

import runner as api
from benchmarks.timing import call, runner, scratch
from runner.config import job_for
from runner.expressions import name, parse
from runner.report.paper import printed_rows

PROBLEMS = list(dict.fromkeys(row.problem for row in printed_rows()))
SCRIPT = Path(__file__).with_name("plain_pysr.py")


def same_formula(problem: str, ours: str) -> bool:
    names = {f"x{i}": name(each) for i, each in enumerate(api.load_problem(problem).inputs)}
    return parse(Path(f"{problem}.txt").read_text(), names).substitute(names).text() == ours


def main(stock: list[str], fresh_jobs: int) -> None:
    ours = runner("-m", "backend=pysr", f"problem={','.join(PROBLEMS)}").seconds
    runs = api.load_results()
    print(f"our sweep: {ours:.0f} s, with {runs['fit_seconds'].sum():.0f} s of fitting", flush=True)

    files = [f"{problem}.npy" for problem in PROBLEMS]
    for problem, file in zip(PROBLEMS, files, strict=True):
        train = job_for([f"problem={problem}"]).dataset().train
        np.save(file, np.column_stack([train.X, train.y]))
    loop = call(*stock, SCRIPT, *files).seconds
    same = sum(map(same_formula, runs["problem"], runs["expression"]))
    print(
        f"a plain loop: {loop:.0f} s, {loop / ours:.1f} times ours; {same} formulas the same",
        flush=True,
    )

    each = np.mean([call(*stock, SCRIPT, file).seconds for file in files[-fresh_jobs:]])
    print(f"a fresh process: {each:.0f} s a job, so {each * len(files) / ours:.1f} times ours")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stock", help="the command for Python in a stock conda environment of PySR")
    parser.add_argument("--fresh-jobs", type=int, default=len(PROBLEMS))
    arguments = parser.parse_args()
    with scratch():
        main(shlex.split(arguments.stock), arguments.fresh_jobs)
