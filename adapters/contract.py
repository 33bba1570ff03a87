"""What passes between the runner and an engine. Needs Python 3.9 and NumPy, nothing else."""

from __future__ import annotations

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CHECKED_ROWS = 200


class Unsupported(Exception):
    """The engine cannot take this problem; the message says why."""


class Unavailable(Exception):
    """The engine cannot run here; the message names the ways forward."""


@dataclass(frozen=True)
class Request:
    """Points to fit within `budget` seconds. Weights are for squared residuals, with mean 1."""

    X: Array
    y: Array
    weights: Array | None
    seed: int
    budget: float

    @property
    def names(self) -> list[str]:
        """What formulas call the columns of X."""
        return [f"x{column}" for column in range(self.X.shape[1])]

    @property
    def checked_rows(self) -> Array:
        return self.X[:CHECKED_ROWS]


@dataclass(frozen=True)
class Candidate:
    """A formula, and the engine's own predictions on `Request.checked_rows` to check it by."""

    expression: str
    predictions: Array | None = None


@dataclass(frozen=True)
class Answer:
    best: Candidate
    front: Sequence[Candidate] = ()
    # The options that the engine ran with, its own defaults included.
    settings: dict[str, Any] = field(default_factory=dict)
    # For an engine that prints loosely: all that `best` may mean. The reading nearest to its
    # predictions counts, and a gap that is left is noted and is no fault.
    readings: Sequence[str] = ()


class Engine:
    """Subclass this and write `fit`. Constructing and warming up are not counted as fit time."""

    version = ""
    takes_weights = False
    largest_value = float(np.finfo(np.float64).max)

    def __init__(self, options: dict[str, Any], threads: int) -> None:
        self.options, self.threads = options, threads

    def warm_up(self, weighted: bool) -> None:
        """Compile or load whatever the first fit would otherwise wait for."""

    def fit(self, request: Request) -> Answer:
        raise NotImplementedError


def dumps(message: object) -> bytes:
    """One line of JSON. Pickle would tie both sides to one version of NumPy."""
    return json.dumps(message, default=_plain).encode() + b"\n"


def loads(line: bytes) -> Any:
    return json.loads(line, object_hook=_revived)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        encoded = base64.b64encode(value.astype("<f8").tobytes()).decode()
        return {"float64": encoded, "shape": value.shape}
    if isinstance(value, np.generic):
        return value.item()
    fields = getattr(value, "__dataclass_fields__", None)
    return {name: getattr(value, name) for name in fields} if fields else str(value)


def _revived(fields: dict[str, Any]) -> object:
    if fields.keys() != {"float64", "shape"}:
        return fields
    return np.frombuffer(base64.b64decode(fields["float64"]), "<f8").reshape(fields["shape"]).copy()
