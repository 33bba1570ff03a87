"""Any method file written for SRBench, run as its evaluate_model.py would run it."""

from __future__ import annotations

import inspect
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from adapters.contract import CHECKED_ROWS, Answer, Candidate, Engine, Request, Unsupported
from adapters.loading import load_file

_TIME_LIMITS = ("max_time", "timeout_in_seconds", "timeout", "stop_time", "time_limit")
# Methods that ignore the column names number the columns, in one of these ways.
_COLUMN = re.compile(r"\b[xX](?:_?(\d+)\b|\[(?::, ?)?(\d+)\])")


class SRBench(Engine):
    def __init__(self, options: dict[str, Any], threads: int) -> None:
        super().__init__(options, threads)
        self._path = Path(options["module"])
        # In a clone of SRBench, methods import helpers from the folder that holds `methods`.
        sys.path += [str(each.parent) for each in self._path.parents if each.name == "methods"]

    def warm_up(self, weighted: bool) -> None:
        method = load_file(self._path)
        if missing := [name for name in ("est", "model") if not hasattr(method, name)]:
            raise ValueError(f"{self._path.name} must define {' and '.join(missing)}")
        if method.model is None:
            raise Unsupported(f"{self._path.name} gives no formula: its model is None")

    def fit(self, request: Request) -> Answer:
        # Loaded anew, so that no fit inherits the state of the one before.
        method = load_file(self._path)
        estimator = method.est
        how = {**getattr(method, "eval_kwargs", {}), **self.options}
        np.random.seed(request.seed)  # noqa: NPY002  methods draw from the global generator
        if hasattr(estimator, "random_state"):
            estimator.random_state = request.seed

        rows = np.arange(len(request.y))
        if 0 < how.get("max_train_samples", 0) < len(rows):
            rows = np.random.choice(rows, how["max_train_samples"], replace=False)  # noqa: NPY002
        inputs = _scaler(request.X[rows], how.get("scale_x", True))
        target = _scaler(request.y[rows, None], how.get("scale_y", True))
        frame = pd.DataFrame(inputs.transform(request.X), columns=request.names)
        table = frame if how.get("use_dataframe", True) else frame.to_numpy(copy=True)
        X, y = table.take(rows, axis=0), target.transform(request.y[rows, None]).ravel()

        if how.get("pre_train"):
            how["pre_train"](estimator, X, y)
        for name, value in how.get("params", {}).items():
            estimator.set_params(**{name: value})
        if limit := next((name for name in _TIME_LIMITS if hasattr(estimator, name)), None):
            setattr(estimator, limit, math.ceil(request.budget))
        estimator.fit(X, y)

        takes_table = "X" in inspect.signature(method.model).parameters
        text = str(method.model(estimator, frame) if takes_table else method.model(estimator))
        predicted = np.asarray(estimator.predict(table[:CHECKED_ROWS]), float).reshape(-1, 1)
        readings = list(dict.fromkeys(_readings(text, inputs, target)))
        best = Candidate(readings[0], target.inverse_transform(predicted).ravel())
        settings = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
        return Answer(best, settings=settings, readings=readings)


def _scaler(values: Any, active: bool) -> Any:
    return StandardScaler(with_mean=active, with_std=active).fit(values)


def _readings(text: str, inputs: Any, target: Any) -> Iterator[str]:
    """Methods count columns from 0 or from 1, and print sqrt(|a|) and log(|a|) with no bars."""
    text = re.sub(r"\b(np|numpy|math)\.", "", text)
    numbers = {int(plain or indexed) for plain, indexed in _COLUMN.findall(text)}
    firsts = [f for f in (0, 1) if numbers <= set(range(f, f + inputs.n_features_in_))]
    for first in firsts or [0]:
        for spelling in (text, re.sub(r"\b(sqrt|log)\(", r"p\1(", text)):
            yield _unscaled(spelling, first, inputs, target)


def _unscaled(text: str, first: int, inputs: Any, target: Any) -> str:
    def column(match: re.Match[str]) -> str:
        index = int(match[1] or match[2]) - first
        if not inputs.with_std or index >= inputs.n_features_in_:
            return f"x{index}"
        return f"((x{index} - {float(inputs.mean_[index])!r})/{float(inputs.scale_[index])!r})"

    text = _COLUMN.sub(column, text)
    if not target.with_std:
        return text
    return f"{float(target.scale_[0])!r}*({text}) + {float(target.mean_[0])!r}"
