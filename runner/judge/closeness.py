"""Close: finite, real and within a relative tolerance of the truth, isolated points aside."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from runner.expressions import Array, Columns, Program
from runner.expressions.constants import Target
from runner.judge.domain import Domain, Law

_RECHECKED = 300
_MOST_ZOOMED = 48
_GENTLE = ("add", "sub", "mul", "neg")


@dataclass(frozen=True)
class Deviation:
    """A relative error, infinite where the formula is not finite and real, and where it is."""

    size: float
    point: Array


def largest_deviation(formula: Program, law: Law, tolerance: float) -> Deviation:
    """The worst on the probes or, if those are within tolerance, beside any pole or spike."""
    worst = deviation_at(formula, law, law.domain.probes, law.on_probes, tolerance)
    if worst.size > tolerance or not len(points := sharp_points(formula, law.domain)):
        return worst
    sharp = deviation_at(formula, law, points, law.target(points), tolerance)
    return sharp if sharp.size > tolerance else worst


def deviation_at(
    formula: Program,
    law: Law,
    points: Array,
    target: Target,
    tolerance: float,
    precise_constants: Array | None = None,
) -> Deviation:
    """float64 finds the suspects; high precision decides, so that rounding is no one's fault."""

    def errors(on: Target, constants: Array | None) -> Array:
        residuals = on.residuals(formula(on.columns, constants)).astype(float)
        sizes: Array = np.nan_to_num(np.abs(residuals), nan=math.inf, posinf=math.inf)
        return np.where(np.isfinite(on.values.astype(float)), sizes, 0)

    sizes = errors(target, None if precise_constants is None else precise_constants.astype(float))
    order = np.argsort(-sizes)
    suspects = order[: np.sum(sizes > tolerance)]
    for rows in (np.append(order[:3], 0), suspects[3 :: 1 + len(suspects) // _RECHECKED]):
        if len(rows):
            sizes[suspects] = 0
            sizes[rows] = errors(law.precise_target(points[rows]), precise_constants)
        if sizes.max() > tolerance:
            break
    return Deviation(float(sizes.max()), points[sizes.argmax()])


def sharp_points(formula: Program, domain: Domain) -> Array:
    """Points beside the zeros of inner parts, where poles and spikes narrower than a grid lie."""
    inner: set[int] = set()
    watched = {}
    for index, (node, operands) in reversed(list(enumerate(formula.steps))):
        if index in inner or node.op not in (*_GENTLE, "div", "pow"):
            inner.update(operands)
        elif node.op == "div":
            inner.add(operands[1])
        elif node.op == "pow" and not (0 < node.args[1].value <= 8 and node.args[1].value % 1 == 0):
            inner.update(operands)
        can_vanish = index in inner and node.op not in ("mul", "div", "neg", "pow", "exp")
        if (can_vanish or node.op == "tan") and node.names:
            watched[node] = (index, -1.0 if node.op == "tan" else 1.0)

    def signed(parts: list[tuple[int, float]], columns: Columns) -> Array:
        values = formula.trace(columns)
        return np.array([values[index] ** power for index, power in parts])

    def sizes(parts: list[tuple[int, float]], columns: Columns) -> Array:
        return np.abs(signed(parts, columns))

    parts, found = list(watched.values()), [domain.probes[:0]]
    for start in range(0, len(parts), _MOST_ZOOMED):
        batch = parts[start : start + _MOST_ZOOMED]
        found += [domain.zoom(partial(sizes, batch)), domain.crossings(partial(signed, batch))]
    return np.vstack(found)
