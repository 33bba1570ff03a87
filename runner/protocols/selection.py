"""Polishing the formulas that searches find, and choosing the simplest that the points support."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from runner.expressions import Array, Columns, Expr, evaluate, number
from runner.expressions.constants import Target, factors, gather, refit, root_mean_square
from runner.protocols.frames import Frame
from runner.protocols.observations import Observations

ROUNDING = 1e-10
_VALIDATION_SHARE = 0.2
# In units of χ²: what a node must earn, and what a pole between the points must outweigh.
_NODE_COST, _POLE_COST = 3.0, 100.0
_SIMPLIFIED = 3
_UNLIKELY = 1e-4


@dataclass(frozen=True)
class Entry:
    """A formula for the framed target in the framed inputs. Errors are RMS, in error bars."""

    framed: Expr
    frame: Frame
    error: float
    validation_error: float
    cost: float

    @property
    def formula(self) -> Expr:
        return self.frame.restore(self.framed)


class Contest:
    """The first `fitted_rows` points are for fitting; the rest validate."""

    def __init__(self, seen: Observations, relative: bool, polish: bool) -> None:
        self._seen, self._polish = seen, polish
        self._has_error_bars = relative and (seen.errors is not None or seen.noise > 0)
        self.scale = _scale(seen) if relative else np.full(len(seen.y), np.abs(seen.y).max())
        self._rounding = ROUNDING * root_mean_square(seen.y / self.scale)
        held = int(_VALIDATION_SHARE * len(seen.y))
        self.fitted_rows = len(seen.y) - held if held > 2 else len(seen.y)
        self.entries: list[Entry] = []

    def enter(
        self, formulas: list[Expr], frame: Frame, out_of_time: Callable[[], bool]
    ) -> list[Entry]:
        """Returns their entries in the same order, as far as time allows."""
        entries = []
        for formula in formulas:
            entries.append(
                self._polished(formula, frame) if self._polish else self._entry(formula, frame)
            )
            if out_of_time():
                break
        self.entries += entries
        if self._polish:
            for entry in sorted(entries, key=lambda entry: entry.cost)[:_SIMPLIFIED]:
                self.entries.append(self._simplified(entry, out_of_time))
        return entries

    def best(self) -> Entry:
        return min(self.entries, key=lambda entry: entry.cost)

    def at_rounding(self) -> bool:
        return bool(self.entries) and self.best().validation_error <= self._rounding

    def at_noise(self) -> bool:
        """Whether the best formula's χ² is what the error bars lead one to expect."""
        if not (self.entries and self._has_error_bars):
            return False
        best, count = self.best(), len(self._seen.y)
        held = count - self.fitted_rows or count
        pairs = (best.error, count), (best.validation_error, held)
        return all(chdtrc(points, points * error**2) > _UNLIKELY for error, points in pairs)

    def final(self, entry: Entry) -> Expr:
        """The formula in the protocol's variables, with its constants fitted to all points."""
        if self._polish:
            entry = replace(
                entry, framed=refit(entry.framed, self._target(entry.frame, slice(None)))[0]
            )
        return gather(entry.formula)

    def front(self) -> list[Expr]:
        front: list[Entry] = []
        for entry in sorted(self.entries, key=lambda entry: (entry.framed.size, entry.error)):
            if not front or max(entry.error, self._rounding) < 0.99 * front[-1].error:
                front.append(entry)
        return [gather(entry.formula) for entry in front]

    def _target(self, frame: Frame, rows: slice) -> Target:
        X, y = frame.table(self._seen)
        scale = self.scale / np.abs(evaluate(frame.unit, self._seen.columns))
        columns = {f"x{index}": column[rows] for index, column in enumerate(X.T)}
        return Target(columns or {"": y[rows]}, y[rows], scale[rows])

    def _entry(self, formula: Expr, frame: Frame) -> Entry:
        target = self._target(frame, slice(None))
        residuals = target.residuals(evaluate(formula, target.columns))
        error = root_mean_square(residuals)
        validation = root_mean_square(residuals[self.fitted_rows % len(residuals) :])
        # For errors near 1 this is χ², and it needs no error bars to be right.
        misfit = 2 * len(residuals) * math.log(max(error, self._rounding))
        cost = (
            misfit
            + _NODE_COST * _complexity(formula)
            + _POLE_COST * has_pole(formula, target.columns)
        )
        return Entry(formula, frame, error, validation, cost)

    def _refitted(self, formula: Expr, frame: Frame) -> Entry:
        return self._entry(refit(formula, self._target(frame, slice(self.fitted_rows)))[0], frame)

    def _polished(self, formula: Expr, frame: Frame) -> Entry:
        """Refitted as it is, and again with a coefficient on every term; the better of the two."""
        plain = self._refitted(gather(number(1) * formula), frame)
        if plain.error <= self._rounding:
            return plain
        loose = self._refitted(gather(plain.framed.rebuild(_with_coefficients)), frame)
        # The new coefficients are charged half, since `_simplified` removes the idle ones.
        added = _complexity(loose.framed) - _complexity(plain.framed)
        return loose if loose.cost - _NODE_COST * added / 2 < plain.cost else plain

    def _simplified(self, entry: Entry, out_of_time: Callable[[], bool]) -> Entry:
        """Remove one part after another, for as long as that lowers the cost."""
        while not out_of_time():
            smaller = (
                self._refitted(f, entry.frame)
                for f in dict.fromkeys(_smaller(entry.framed))
                if not out_of_time()
            )
            better = min(smaller, key=lambda other: other.cost, default=entry)
            if better.cost >= entry.cost:
                break
            entry = better
        return entry


def _scale(seen: Observations) -> Array:
    """Error bars, or else the size of each value. A zero of the target must not take all weight."""
    if seen.errors is not None:
        return seen.errors
    sizes = np.abs(seen.y)
    if seen.y.min() <= 0 <= seen.y.max():
        sizes = np.maximum(sizes, np.quantile(sizes[sizes > 0], 0.1) if sizes.any() else 1)
    return sizes * (seen.noise or 1)


def _complexity(formula: Expr) -> int:
    """Nodes; a power and its whole exponent count as one."""
    return sum(
        not (node.op == "pow" and node.args[1].value % 1 == 0 and node.args[1].op == "number")
        for node in formula.nodes()
    )


def _with_coefficients(node: Expr) -> Expr:
    if node.op not in ("add", "sub"):
        return node
    return Expr(
        node.op, tuple(arg if arg.op in ("add", "sub") else number(1) * arg for arg in node.args)
    )


def _smaller(formula: Expr) -> Iterator[Expr]:
    """The formula with one term or one coefficient taken out."""
    if formula.op in ("add", "sub"):
        left, right = formula.args
        yield left
        yield right if formula.op == "add" else -right
    if formula.op == "mul" and formula.args[0].op == "number":
        yield formula.args[1]
    for position, arg in enumerate(formula.args):
        for smaller in _smaller(arg):
            yield gather(
                Expr(formula.op, (*formula.args[:position], smaller, *formula.args[position + 1 :]))
            )


def has_pole(formula: Expr, columns: Columns) -> bool:
    """Whether a divisor changes sign from one point to another, or a tangent its branch."""
    for node in formula.nodes():
        if node.op == "div":
            divisor = node.args[1]
        elif node.op == "pow" and node.args[1].value < 0:
            divisor = node.args[0]
        elif node.op == "tan":
            divisor = Expr("cos", node.args)
        else:
            continue
        if _changes_sign(divisor, columns):
            return True
    return False


def _changes_sign(divisor: Expr, columns: Columns) -> bool:
    """Factor by factor, since a square hides the sign of its base."""
    for factor in factors(divisor)[0]:
        if factor.op in ("pow", "abs"):
            if _changes_sign(factor.args[0], columns):
                return True
        elif (values := evaluate(factor, columns)).min() <= 0 <= values.max():
            return True
    return False
