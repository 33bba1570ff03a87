"""Long sweeps, and resuming and reporting on large stores."""

import sqlite3
from contextlib import closing

import runner as api
from benchmarks.timing import INSTANT, runner, scratch, seconds
from runner.config import Command


def sweep(jobs: int) -> list[str]:
    return [INSTANT, "problem=qcd_qg", f"seed=range({jobs})", "hydra.launcher.n_jobs=1"]


def copy_the_run(jobs: int) -> None:
    """Make the store's one run stand for every job of the sweep, far sooner than running them."""
    keys = [each.job.key for each in Command(sweep(jobs)).plan()]
    with closing(sqlite3.connect("mlflow.db")) as database, database:
        for table in ("runs", "params", "tags", "metrics", "latest_metrics"):
            cursor = database.execute(f"SELECT * FROM {table}")
            names = [column[0] for column in cursor.description]
            rows = [dict(zip(names, row, strict=True)) for row in cursor]
            insert = f"INSERT INTO {table} VALUES ({', '.join(f':{name}' for name in names)})"
            for seed in range(1, jobs):
                own = {"key": keys[seed], "seed": seed}
                copies = [
                    row
                    | {
                        "run_uuid": f"{seed:032x}",
                        "value": own.get(row.get("key", ""), row.get("value")),
                    }
                    for row in rows
                ]
                database.executemany(insert, copies)


def show(name: str, *arguments: str) -> None:
    usage = runner(*arguments)
    print(f"{name}: {usage.seconds:.1f} s, {usage.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    for jobs in (50, 500):
        with scratch():
            show(f"a sweep of {jobs} jobs", "-m", *sweep(jobs))
    for jobs in (1000, 10_000):
        with scratch():
            runner("-m", *sweep(1))
            copy_the_run(jobs)
            show(f"resuming {jobs:,} finished jobs", "-m", *sweep(jobs))
            show(f"a report on {jobs:,} runs", "report")
            print(f"load_results on {jobs:,} runs: {seconds(api.load_results):.1f} s")
