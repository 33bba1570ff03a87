"""PySR, from the pinned 0.16.8 to the current release."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Collection
from typing import Any

import numpy as np

from adapters.contract import Answer, Candidate, Engine, Request, Unavailable

_RENAMED = {
    "loss": "elementwise_loss",
    "full_objective": "loss_function",
    "ncyclesperiteration": "ncycles_per_iteration",
}
_OTHER_NAME = {**_RENAMED, **{new: old for old, new in _RENAMED.items()}}


def arguments(
    accepted: Collection[str], options: dict[str, Any], threads: int, request: Request
) -> dict[str, Any]:
    """Keywords for the PySRRegressor that takes the `accepted` ones. The user's options win."""
    chosen = {
        name if name in accepted else _OTHER_NAME.get(name, name): value
        for name, value in options.items()
    }
    if refused := sorted(set(chosen) - set(accepted)):
        raise ValueError(f"this version of PySR has no option {', '.join(refused)}")
    serial = threads == 1
    ours: dict[str, Any] = {
        "random_state": request.seed,
        "deterministic": serial,
        "verbosity": 0,
        "progress": False,
        "update": False,
        "temp_equation_file": True,
    }
    if "parallelism" in accepted:
        ours.update(parallelism="serial" if serial else "multithreading", input_stream="devnull")
    else:
        ours.update(procs=0 if serial else threads, multithreading=not serial)
    seconds = min(request.budget, chosen.get("timeout_in_seconds", request.budget))
    return {**ours, **chosen, "timeout_in_seconds": float(seconds)}


class PySR(Engine):
    takes_weights = True

    def __init__(self, options: dict[str, Any], threads: int) -> None:
        super().__init__(options, threads)
        os.environ["PYTHON_JULIACALL_THREADS"] = str(threads)
        try:
            import pysr
        except Exception as error:  # current PySR downloads Julia as it is imported
            raise Unavailable(f"PySR cannot start: {error}") from error
        self._regressor = pysr.PySRRegressor
        self.version = pysr.__version__
        self.largest_value = float(np.finfo(f"float{options.get('precision', 32)}").max)

    def warm_up(self, weighted: bool) -> None:
        """Julia compiles anew for each precision and set of operators, and for weights."""
        X = np.random.default_rng(0).uniform(1, 2, (64, 2))
        request = Request(X, X[:, 0] / (X[:, 1] + 0.3), X[:, 0] if weighted else None, 0, 600)
        self._search(request, {**self.options, "niterations": 1})

    def fit(self, request: Request) -> Answer:
        model = self._search(request, self.options)
        with np.errstate(all="ignore"):
            front = {
                index: Candidate(equation, model.predict(request.checked_rows, index=index))
                for index, equation in model.equations_["equation"].items()
            }
        return Answer(front[model.get_best().name], list(front.values()), model.get_params())

    def _search(self, request: Request, options: dict[str, Any]) -> Any:
        accepted = inspect.signature(self._regressor.__init__).parameters
        model = self._regressor(**arguments(accepted, options, self.threads, request))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            return model.fit(
                request.X, request.y, weights=request.weights, variable_names=request.names
            )
