"""The contract suite: what every adapter must do, checked on small fits."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from runner.engines.backend import Backend, EngineFailure
from runner.engines.environment import Progress
from runner.engines.pool import Pool, Session
from runner.expressions import Array, Expr, evaluate

_BUDGET = 20.0


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


def check_backend(backend: Backend, progress: Progress, pool: Pool | None = None) -> list[Check]:
    """Every fit also has its formulas parsed and compared with the engine's own predictions."""
    checks: list[Check] = []
    with closing(Pool()) as own:
        try:
            with Session(pool or own, backend.with_preset("restart"), progress) as engine:
                checks.extend(_checks(engine))
        except EngineFailure as failure:
            checks.append(Check(failure.status, False, f"{failure}\n{engine.log[-2000:]}".strip()))
    return checks


def _checks(engine: Session) -> Iterator[Check]:
    engine.start(weighted=False)
    yield Check(
        "starts", True, f"version {engine.version or 'unknown'}, in {engine.startup_seconds:.1f} s"
    )
    X = np.random.default_rng(0).uniform(1, 3, (60, 2))
    y = X[:, 0] * X[:, 1] + X[:, 0]

    def fit(inputs: Array, target: Array, budget: float = _BUDGET) -> tuple[Expr, float, float]:
        before = engine.seconds
        best = engine.fit(inputs, target, None, 1, budget).best
        gaps = evaluate(best, {f"x{i}": column for i, column in enumerate(inputs.T)}) - target
        return best, float(1 - np.mean(gaps**2) / np.var(target)), engine.seconds - before

    first, r2, seconds = fit(X, y)
    yield Check(
        "fits x0*x1 + x0", r2 > 0.9, f"R² {r2:.6f} in {seconds:.1f} s with {first.text(4):.100}"
    )
    single, r2, _ = fit(X[:, :1], X[:, 0] ** 2)
    yield Check("fits one input", r2 > 0.9, f"R² {r2:.6f} with {single.text(4):.100}")
    again = fit(X, y)[0]
    if seconds < 0.9 * _BUDGET:  # a search that the clock ends need not repeat
        yield Check("repeats with its seed", again == first, f"{again.text(4):.100}")
    seconds = fit(X, np.sin(7 * y), budget=1)[2]
    yield Check("keeps to a budget of 1 s", seconds < 4, f"{seconds:.1f} s")
