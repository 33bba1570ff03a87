"""The variables in which an engine is shown a problem, and the way back from them."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, replace
from functools import reduce
from operator import mul

import numpy as np

from runner.expressions import Array, Expr, evaluate, name, number
from runner.protocols.observations import Observations

_MOST_BASES = 200


@dataclass(frozen=True)
class Frame:
    """The engine sees `inputs`, and the target divided by `unit`. Both are in x0, x1, ..."""

    inputs: tuple[Expr, ...]
    unit: Expr

    @classmethod
    def plain(cls, seen: Observations) -> Frame:
        return cls(tuple(map(name, seen.columns)), number(1))

    def table(self, seen: Observations) -> tuple[Array, Array]:
        columns = seen.columns
        X = np.reshape([evaluate(formula, columns) for formula in self.inputs], (-1, len(seen.y)))
        with np.errstate(all="ignore"):
            return X.T, seen.y / evaluate(self.unit, columns)

    def restore(self, formula: Expr) -> Expr:
        """A formula for the framed target in the framed inputs, as one for the user's."""
        inner = formula.substitute({f"x{i}": framed for i, framed in enumerate(self.inputs)})
        return inner if self.unit == number(1) else self.unit * inner


def dimensionless(seen: Observations) -> Frame | None:
    """Buckingham's Π groups, or None if the inputs cannot balance the target's units.

    Of the sets of inputs that can serve as scales, the one is taken whose groups stay smallest
    beside their typical size: dividing by an input that nears zero would make poles.
    """
    assert seen.dimensions is not None
    inputs = seen.dimensions[:-1]
    rank = _rank(inputs)
    if _rank(seen.dimensions) > rank:
        return None
    scales = [i for i, row in enumerate(inputs) if _rank(row[None]) and np.all(seen.X[:, i] != 0)]
    bases = (
        basis for basis in itertools.combinations(scales, rank) if _rank(inputs[[*basis]]) == rank
    )
    frames = [_reduced(seen, basis) for basis in itertools.islice(bases, _MOST_BASES)]
    spreads = [_spread(*frame.table(seen)) for frame in frames]
    return frames[int(np.argmin(spreads))] if min(spreads, default=math.inf) < math.inf else None


def _rank(rows: Array) -> int:
    return int(np.linalg.matrix_rank(rows, tol=1e-9)) if rows.size else 0


def _reduced(seen: Observations, basis: tuple[int, ...]) -> Frame:
    assert seen.dimensions is not None
    solved = np.linalg.lstsq(seen.dimensions[[*basis]].T, seen.dimensions.T, rcond=None)[0]
    powers = np.round(solved.T * 360) / 360
    names = [name(column) for column in seen.columns]

    def times(start: list[Expr], exponents: Array) -> Expr:
        above, below = (
            [
                names[i] if p == 1 else names[i] ** p
                for i, p in zip(basis, side, strict=True)
                if p > 0
            ]
            for side in (exponents, -exponents)
        )
        product: Expr = reduce(mul, start + above or [number(1)])
        return product / reduce(mul, below) if below else product

    groups = [times([names[i]], -powers[i]) for i in range(len(names)) if i not in basis]
    return Frame(tuple(groups), times([], powers[-1]))


def _spread(X: Array, y: Array) -> float:
    if not (np.isfinite(X).all() and np.isfinite(y).all()):
        return math.inf
    return float(np.sum(np.log(np.abs(X).max(axis=0).clip(1e-300) / _typical(X))))


def _typical(values: Array) -> Array:
    middle, largest = np.median(np.abs(values), axis=0), np.abs(values).max(axis=0)
    return np.where(middle > 0, middle, np.where(largest > 0, largest, 1))


def varying(frame: Frame, seen: Observations) -> Frame:
    """Without the inputs that hold one value, which tell an engine nothing."""
    X = frame.table(seen)[0]
    varies = np.ptp(X, axis=0) > 1e-12 * _typical(X)
    return replace(frame, inputs=tuple(itertools.compress(frame.inputs, varies)))


def with_cosines(frame: Frame, seen: Observations) -> Frame:
    """Each angle as its cosine, and as its sine too unless the cosine determines it."""
    angles = {name(column): size for column, size in zip(seen.columns, seen.radians, strict=True)}
    inputs = []
    for formula in frame.inputs:
        if not (size := angles.get(formula)):
            inputs.append(formula)
            continue
        angle = formula if size == 1 else number(size) * formula
        values = evaluate(angle, seen.columns)
        polar = values.min() >= 0 and values.max() <= math.pi * (1 + 1e-6)
        inputs += [Expr(op, (angle,)) for op in (["cos"] if polar else ["cos", "sin"])]
    return replace(frame, inputs=tuple(inputs))


def scaled(frame: Frame, seen: Observations) -> Frame:
    """The target at order 1 and mostly positive; inputs too, if they are far from it."""
    X, y = frame.table(seen)
    inputs = [
        formula if 0.01 < size < 100 else formula / number(10.0 ** round(math.log10(size)))
        for formula, size in zip(frame.inputs, _typical(X), strict=True)
    ]
    size = math.copysign(float(_typical(y)), float(np.median(y)))
    return Frame(tuple(inputs), number(size) * frame.unit)
