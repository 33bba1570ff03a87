"""Operon, through pyoperon."""

from __future__ import annotations

import importlib.metadata
from typing import Any

import numpy as np
from pyoperon.sklearn import SymbolicRegressor

from adapters.contract import Answer, Candidate, Engine, Request

# Operon counts decimal places, not digits: this many keep the smallest float32.
_DECIMALS = 55


class Operon(Engine):
    version = importlib.metadata.version("pyoperon")
    largest_value = float(np.finfo(np.float32).max)

    def fit(self, request: Request) -> Answer:
        # In float32, very small or large targets silently fit no better than a constant.
        scale = float(2.0 ** np.frexp(np.abs(request.y).max())[1])
        seconds = max(1, int(min(request.budget, self.options.get("max_time", request.budget))))
        ours = {"random_state": request.seed, "n_threads": self.threads}
        model = SymbolicRegressor(**{**ours, **self.options, "max_time": seconds})
        model.fit(request.X, request.y / scale)

        def candidate(tree: Any) -> Candidate:
            text = model.get_model_string(tree, _DECIMALS, request.names)
            predictions = model.evaluate_model(tree, request.checked_rows).astype(float)
            return Candidate(f"{scale!r}*({text})", scale * predictions)

        front = [candidate(member["tree"]) for member in model.pareto_front_]
        return Answer(candidate(model.model_), front, model.get_params())
