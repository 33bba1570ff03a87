"""One job, top to bottom: sample, fit, store, judge."""

import importlib.metadata
import platform
import time
import uuid
from functools import cache

import numpy as np

from runner.engines.backend import EngineFailure, Status
from runner.engines.environment import Progress
from runner.engines.pool import Pool, Session
from runner.expressions import name
from runner.job import Job
from runner.outbox import Outbox
from runner.problems.measurements import Measurements
from runner.problems.problem import Problem
from runner.problems.sampling import Points
from runner.problems.units import radians_in
from runner.protocols.observations import Observations
from runner.record import Fit, Record
from runner.result import Result


def run_job(job: Job, pool: Pool, outbox: Outbox, progress: Progress) -> Result:
    dataset, started = job.dataset(), time.time()
    engine = Session(pool, job.backend, progress)
    fit = _fit(job, dataset.train, engine)
    settings = {
        f"engine.{key}": value for key, value in engine.settings.items() if value is not None
    }
    record = Record(
        id=uuid.uuid4().hex,
        experiment=str(job.settings.experiment),
        started_ms=int(1000 * started),
        identity={
            "key": job.key,
            "setting": job.setting,
            "problem_digest": job.problem_digest,
            "installed_version": job.backend.installed_version(),
        },
        params={**job.params(), **settings},
        config=dict(job.config),
        versions=versions(),
        problem=job.problem,
        dataset=dataset,
        fit=fit,
    )
    progress("judging")
    return outbox.send(record)


def _fit(job: Job, train: Points, engine: Session) -> Fit:
    notes = list(job.source.notes) if isinstance(job.source, Measurements) else []
    seen = observations(job.problem, train, job.settings.noise)
    status: Status
    try:
        with engine:
            found = job.protocol.run(seen, engine, job.settings.seed, job.settings.budget)
    except EngineFailure as failure:
        status, message, formulas = failure.status, " ".join(str(failure).split())[:2000], []
    else:
        users_names = dict(zip(seen.columns, map(name, job.problem.inputs), strict=True))
        formulas = [
            formula.substitute(users_names).text() for formula in (found.best, *found.front)
        ]
        status, message = "ok", ""
        notes += found.notes
        if train.errors is not None and not engine.takes_weights:
            notes.append(
                f"{job.backend.name} takes no weights, so its search ignores the error bars"
            )
    return Fit(
        status=status,
        message=message,
        expression=formulas[0] if formulas else None,
        front=formulas[1:],
        notes=notes,
        seconds=engine.seconds,
        startup_seconds=engine.startup_seconds,
        engine_version=engine.version,
        log=engine.log,
    )


def observations(problem: Problem, train: Points, noise: float) -> Observations:
    known = problem.dimensions
    rows = [*(known.of.get(variable) for variable in problem.inputs), known.target]
    declared = [row for row in rows if row is not None]
    return Observations(
        X=train.X,
        y=train.y,
        errors=train.errors,
        noise=noise,
        dimensions=known.unexplained(np.array(declared)) if len(declared) == len(rows) else None,
        radians=[radians_in(problem.unit(variable)) for variable in problem.inputs],
    )


@cache
def versions() -> dict[str, str]:
    packages = ("phy-srbench", "numpy", "sympy", "hydra-core", "mlflow")
    found = {p: each.version for p in packages for each in importlib.metadata.distributions(name=p)}
    return {"python": platform.python_version(), "platform": platform.platform(), **found}
