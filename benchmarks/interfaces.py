"""The small commands, the runner's own cost for a job, and reading tables."""

import sys
from functools import partial

import numpy as np

import runner as api
from benchmarks.timing import INSTANT, call, runner, scratch, seconds

FEW, MANY = 5, 55


def small_commands() -> None:
    base = seconds(lambda: call(sys.executable, "-c", "import numpy, sympy"), 5)
    print(f"import numpy, sympy: {base:.2f} s")
    for arguments in (["--help"], ["list"], ["judge", "qcd_qg", "0.003*(s**2 + u**2)/(s*t**2)"]):
        taken = seconds(partial(runner, *arguments), 5)
        print(f"{arguments[0]}: {taken:.2f} s, {taken / base:.1f} times that")


def cost_of_a_job() -> None:
    """From two sweeps of different length, so that start-up cancels."""

    def ours(jobs: int) -> None:
        serial = "hydra.launcher.n_jobs=1", "force=true"
        runner("-m", INSTANT, "problem=qcd_qg", f"seed=range({jobs})", *serial)

    def bare(jobs: int) -> None:
        quiet = {"MLFLOW_DISABLE_TELEMETRY": "true"}
        sweep = "-m", f"+seed=range({jobs})"
        call(sys.executable, "-m", "benchmarks.bare_hydra", *sweep, variables=quiet)

    for name, sweep in (("bare Hydra and MLflow", bare), ("a job in a sweep", ours)):
        with scratch():
            few, many = seconds(partial(sweep, FEW), 2), seconds(partial(sweep, MANY))
        print(f"{name}: {1000 * (many - few) / (MANY - FEW):.0f} ms")
    with scratch():
        print(f"a single job: {seconds(partial(runner, INSTANT, 'problem=qcd_qg'), 3):.1f} s")
        warm = seconds(lambda: api.run(INSTANT, problem="qcd_qg"), 5)
        print(f"runner.run, warm: {1000 * warm:.0f} ms")


def tables() -> None:
    for rows in (100_000, 1_000_000):
        table = np.random.default_rng(0).uniform(1, 2, (rows, 4))
        with scratch():
            np.savetxt("rows.csv", table, "%.9g", ",", header="a,b,c,y", comments="")
            from_python = seconds(partial(api.run, INSTANT, data=table))
            usage = runner(INSTANT, "data=rows.csv", "target=y")
        print(f"{rows:,} rows: {usage.seconds:.1f} s, {usage.megabytes:.0f} MB")
        print(f"{rows:,} rows from Python: {from_python:.1f} s")


if __name__ == "__main__":
    small_commands()
    cost_of_a_job()
    tables()
