"""Running jobs and reading results from Python."""

import re
import warnings
from collections.abc import Mapping
from os import PathLike
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from runner.config import job_for, quoted, register
from runner.engines.pool import Pool
from runner.outbox import outbox_for
from runner.problems.problem import Problem
from runner.problems.sources import read_memory
from runner.report.results import results_table
from runner.result import Result
from runner.tracking import Store, tracking_uri
from runner.trial import run_job

_POOL = Pool()


def run(
    *overrides: str,
    backend: str | PathLike[str] = "pysr",
    problem: str | PathLike[str] | Problem | None = None,
    data: Any = None,
    **options: Any,
) -> Result:
    """Fit, judge and log one job. The engine stays warm for the next call.

    `data` is a file, a DataFrame, a mapping of names to columns, a pair `(X, y)`, or an array with
    the target last. Any option of the command line is a keyword (`seed=1`, `protocol="physics"`)
    or a string (`"backend.maxsize=25"`). Bad input raises InputError; an engine's failure is the
    result's `status`.
    """
    if isinstance(problem, Problem):
        problem = register("problem", problem.name, msgspec.to_builtins(problem.definition))
    is_file = isinstance(data, str | PathLike)
    given = {"backend": backend, "problem": problem, "data": data if is_file else None, **options}
    typed = [f"{key}={_override(value)}" for key, value in given.items() if value is not None]
    job = job_for([*typed, *overrides], None if is_file or data is None else read_memory(data))
    outbox = outbox_for(tracking_uri())
    outbox.open([str(job.settings.experiment)])
    # Of all the stages, only building an environment is long enough to be worth a word.
    result = run_job(job, _POOL, outbox, lambda stage: print(stage) if "once" in stage else None)
    if result.store_fault:
        warnings.warn(result.store_fault, stacklevel=2)
    return result


def load_results(experiment: str | None = None) -> pd.DataFrame:
    """One row for each stored run, oldest first, with its params, tags and metrics as columns."""
    return results_table(Store(tracking_uri()), experiment)


def _override(value: object) -> str:
    """A Python value in Hydra's grammar."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        keys = [re.sub(r"[\\()\[\]{}:=, ]", r"\\\g<0>", str(key)) for key in value]
        return (
            "{"
            + ",".join(f"{k}:{_override(v)}" for k, v in zip(keys, value.values(), strict=True))
            + "}"
        )
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_override, value)) + "]"
    return (
        repr(value) if isinstance(value, int | float) else quoted(str(value).replace("${", "\\${"))
    )
