"""Warm engines, kept from job to job."""

import atexit
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from adapters.contract import Request, dumps
from runner.engines import environment
from runner.engines.answers import Found, check_answer, read_answer
from runner.engines.backend import Backend, EngineFailure
from runner.engines.environment import Progress
from runner.engines.worker import Worker
from runner.expressions import Array

GRACE_SECONDS = 5.0
WARM_WORKERS = 2


@dataclass
class _Warm:
    worker: Worker
    set_up_for: bytes = b""
    traits: Any = None


class Pool:
    """With `patient=False`, as in a sweep, an engine found unavailable is not tried again."""

    def __init__(self, patient: bool = True) -> None:
        self._warm: dict[bytes, _Warm] = {}
        self._patient = patient
        self._unavailable: dict[bytes, EngineFailure] = {}
        atexit.register(self.close)

    def close(self) -> None:
        while self._warm:
            self._warm.popitem()[1].worker.close()

    def take(self, backend: Backend, progress: Progress) -> _Warm:
        if failure := self._unavailable.get(_whole(backend)):
            raise failure
        warm = self._warm.pop(_process(backend), None)
        if warm and warm.worker.alive:
            return warm
        if warm:
            warm.worker.close()
        if len(self._warm) >= WARM_WORKERS:
            self._warm.pop(next(iter(self._warm))).worker.close()
        environment.prepare(backend, progress)
        return _Warm(environment.start_worker(backend))

    def give_back(self, backend: Backend, warm: _Warm | None, error: BaseException | None) -> None:
        status = error.status if isinstance(error, EngineFailure) else None
        if isinstance(error, EngineFailure) and status == "unavailable" and not self._patient:
            self._unavailable[_whole(backend)] = error
        if warm and (error is None or status == "unsupported"):
            self._warm[_process(backend)] = warm
        elif warm:
            warm.worker.close()


def _process(backend: Backend) -> bytes:
    identity = backend.identity()
    files = [identity["adapter"], *map(identity["options"].get, backend.paths)]
    return dumps([files, backend.python, backend.threads, backend.environment])


def _whole(backend: Backend) -> bytes:
    return _process(backend) + dumps(backend.identity())


class Session:
    """One job's use of an engine. A protocol calls `start` once, and then `fit`."""

    def __init__(self, pool: Pool, backend: Backend, progress: Progress) -> None:
        self._pool, self._backend, self._progress = pool, backend, progress
        self._warm: _Warm | None = None
        self._started: float | None = None
        self._ended: float | None = None
        self.takes_weights = False
        self.version = backend.installed_version()
        self.settings: dict[str, Any] = {}
        self.startup_seconds = 0.0
        self.log = ""

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._ended = time.monotonic()
        self.log = self._warm.worker.new_log() if self._warm else ""
        self._pool.give_back(self._backend, self._warm, error)

    @property
    def seconds(self) -> float:
        """Time of fitting so far: from when the engine was ready."""
        return 0.0 if self._started is None else (self._ended or time.monotonic()) - self._started

    def start(self, weighted: bool) -> None:
        began, backend = time.monotonic(), self._backend
        message = {"options": backend.options, "threads": backend.threads, "weighted": weighted}
        wanted = dumps(message) + _whole(backend)
        try:
            self._warm = warm = self._pool.take(backend, self._progress)
            if warm.set_up_for != wanted:
                self._progress(f"starting {backend.name}")
                warm.set_up_for = b""
                warm.traits, warm.set_up_for = (
                    warm.worker.ask(message, backend.startup_limit),
                    wanted,
                )
        except EngineFailure as failure:
            raise self._with_remedy(failure) from None
        self.takes_weights = bool(warm.traits["takes_weights"])
        self.version = str(warm.traits["version"]) or self.version
        self._progress("fitting")
        self._started = time.monotonic()
        self.startup_seconds = self._started - began

    def _with_remedy(self, failure: EngineFailure) -> EngineFailure:
        backend = self._backend
        if backend.environment and environment.is_ready(backend) and not environment.works(backend):
            environment.discard(backend)
            return EngineFailure(
                "unavailable", f"its environment is damaged ({failure}); the next run rebuilds it"
            )
        if backend.extra and "No module named" in str(failure):
            return EngineFailure(
                "unavailable", f"{failure}; install it with: pip install '.[{backend.extra}]'"
            )
        if failure.status == "timeout":
            return EngineFailure(
                "unavailable", f"{failure} of start-up; raise backend.startup_limit"
            )
        return failure

    def fit(self, X: Array, y: Array, weights: Array | None, seed: int, budget: float) -> Found:
        assert self._warm
        limit, largest = self._warm.traits["largest_value"], max(np.abs(X).max(), np.abs(y).max())
        if largest > limit:
            raise EngineFailure(
                "unsupported",
                f"the data reach {largest:.3g}, past this engine's float range of {limit:.3g}; "
                "change the units or use protocol=physics",
            )
        shares = weights / weights.mean() if weights is not None and self.takes_weights else None
        request = Request(X, y, shares, seed, budget)
        answer = read_answer(self._warm.worker.ask(request, budget + GRACE_SECONDS))
        self.settings = self.settings or answer.settings
        return check_answer(answer, request)
