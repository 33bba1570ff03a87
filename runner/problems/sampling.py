"""Which points are drawn from a problem's domain, and with what noise."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, structs

from runner.errors import InputError, unknown
from runner.expressions import Array, evaluate, name, number
from runner.expressions.tree import PI
from runner.problems.problem import Problem, Range, amount
from runner.problems.units import radians_in

MAX_POINTS = 5_000_000
ENERGY, ANGLE = "E", "theta"
_Count = Annotated[int, Meta(ge=3, le=MAX_POINTS)]
_Span = float | tuple[float, float]


class Sampling(Struct, frozen=True, forbid_unknown_fields=True):
    """conf/sampling/default.yaml describes each field."""

    points: _Count
    test_points: _Count
    energy: _Span | None
    window: tuple[float, float] | None
    angle_unit: str | None
    uniform_in: str
    spacing: str
    ranges: dict[str, _Span]

    def __post_init__(self) -> None:
        for option, choices in {
            "angle_unit": ("rad", "deg"),
            "uniform_in": ("theta", "cos"),
            "spacing": ("random", "even"),
        }.items():
            if getattr(self, option) not in (*choices, None):
                raise unknown(option, getattr(self, option), choices)


@dataclass(frozen=True)
class Points:
    X: Array
    y: Array
    errors: Array | None = None

    def __getitem__(self, rows: Array | slice) -> Points:
        return Points(
            self.X[rows], self.y[rows], None if self.errors is None else self.errors[rows]
        )

    def __len__(self) -> int:
        return len(self.y)

    def columns(self, names: list[str]) -> dict[str, Array]:
        return dict(zip(names, self.X.T, strict=True))


@dataclass(frozen=True)
class Dataset:
    train: Points
    test: Points
    extrapolation: Points


def as_sampled(problem: Problem, sampling: Sampling) -> Problem:
    """The problem in the sampling's angular unit, with its fixed variables and any wider ranges."""
    problem = _in_angle_unit(problem, sampling.angle_unit)
    variables = dict(problem.definition.variables)
    for variable, trained in _training_ranges(problem, sampling).items():
        full = problem.ranges[variable]
        if trained.fixed:
            variables[variable] = structs.replace(
                variables[variable], range=None, value=trained.low
            )
        elif trained != full:
            widest = min(full.low, trained.low), max(full.high, trained.high)
            variables[variable] = structs.replace(variables[variable], range=widest, value=None)
    return replace(problem, definition=structs.replace(problem.definition, variables=variables))


def draw(problem: Problem, sampling: Sampling, seed: int, noise: float) -> Dataset:
    """Points of a problem that `as_sampled` gave. Only the training target has noise."""
    rngs = [np.random.default_rng([seed, stream]) for stream in range(4)]
    ranges = _training_ranges(problem, sampling)

    def within(fractions: Array) -> dict[str, Array]:
        columns = {
            n: span.at(row) for (n, span), row in zip(ranges.items(), fractions, strict=True)
        }
        if sampling.uniform_in == "cos":
            size, span = _angle_size(problem, "uniform_in"), ranges[ANGLE]
            if not 0 <= span.low * size <= span.high * size <= math.pi:
                raise InputError("sampling.uniform_in=cos needs angles between 0 and 180 degrees")
            cosines = Range(math.cos(span.low * size), math.cos(span.high * size))
            columns[ANGLE] = np.arccos(cosines.at(fractions[list(ranges).index(ANGLE)])) / size
        return columns

    def sample(count: int, rng: np.random.Generator, inside: bool) -> Points:
        found = []
        for _ in range(200 if inside else 10):
            fractions = rng.random((max(count, 256), len(ranges))).T
            found.append(
                _points(
                    problem, within(fractions) if inside else _beyond(problem, ranges, fractions)
                )
            )
            if sum(map(len, found)) >= count:
                break
        points = Points(
            np.vstack([part.X for part in found]), np.hstack([part.y for part in found])
        )
        if inside and len(points) < count:
            raise InputError(
                "too few points in the sampling's ranges meet the problem's constraints"
            )
        return points[:count]

    if sampling.spacing == "even":
        if sum(not span.fixed for span in ranges.values()) != 1:
            raise InputError("sampling.spacing=even needs exactly one variable that is not fixed")
        train = _points(
            problem, within(np.tile(np.linspace(0, 1, sampling.points), (len(ranges), 1)))
        )
        if len(train) < sampling.points:
            raise InputError("with sampling.spacing=even the law is not defined at every point")
    else:
        train = sample(sampling.points, rngs[0], inside=True)
    return Dataset(
        train=replace(train, y=train.y * (1 + noise * rngs[1].standard_normal(len(train)))),
        test=sample(sampling.test_points, rngs[2], inside=True),
        extrapolation=sample(sampling.test_points, rngs[3], inside=False),
    )


def _points(problem: Problem, independent: dict[str, Array]) -> Points:
    """Those of the points at which the law holds."""
    assert problem.truth is not None
    columns = problem.complete(independent)
    points = Points(
        np.column_stack([columns[variable] for variable in problem.inputs]),
        evaluate(problem.truth, columns),
    )
    return points[
        problem.allows(columns) & np.isfinite(points.y) & np.isfinite(points.X).all(axis=1)
    ]


def _beyond(problem: Problem, trained: dict[str, Range], fractions: Array) -> dict[str, Array]:
    """Each variable that varies lies outside its training range, wherever its limits leave room."""
    columns = {}
    for (variable, span), row in zip(trained.items(), fractions, strict=True):
        full, limits = problem.ranges[variable], problem.definition.variables[variable].limits
        low, high = map(amount, limits) if limits else _default_limits(full)
        low, high = min(low, full.low), max(high, full.high)
        if high == span.high and low == span.low:
            low, high = (low, high) if variable == ANGLE else _default_limits(full)
        below, above = span.low - low, high - span.high
        if span.fixed or below + above == 0:
            columns[variable] = span.at(row)
            continue
        sign = np.where(row < 0.5, -1, 1) if span.either_sign else 1
        offset = (2 * row % 1 if span.either_sign else row) * (below + above)
        columns[variable] = sign * np.where(
            offset < below, low + offset, span.high + offset - below
        )
    return columns


def _default_limits(span: Range) -> tuple[float, float]:
    """A quarter of the width further on each side, but at most halfway to zero."""
    margin = (span.high - span.low) / 4
    return (
        max(span.low - margin, span.low / 2) if span.low >= 0 else span.low - margin,
        min(span.high + margin, span.high / 2) if span.high <= 0 else span.high + margin,
    )


def _training_ranges(problem: Problem, sampling: Sampling) -> dict[str, Range]:
    asked = dict(sampling.ranges)
    if sampling.energy is not None:
        if np.min(sampling.energy) <= 0:
            raise InputError("sampling.energy must be positive")
        asked[ENERGY] = sampling.energy
    if sampling.window is not None:
        if not 0 < sampling.window[0] < sampling.window[1] < 180:
            raise InputError(
                "sampling.window must be [low, high] with 0 < low < high < 180 degrees"
            )
        per_degree = math.radians(1) / _angle_size(problem, "window")
        asked[ANGLE] = (sampling.window[0] * per_degree, sampling.window[1] * per_degree)
    ranges = dict(problem.ranges)
    for variable, span in asked.items():
        if variable not in ranges:
            raise InputError(
                f"the sampling sets {variable}, but {problem.name} samples {', '.join(ranges)}"
            )
        low, high = span if isinstance(span, tuple) else (span, span)
        if not -math.inf < low <= high < math.inf or (ranges[variable].log and low <= 0):
            raise InputError(f"[{low}, {high}] is no range for {variable}; give [low, high]")
        ranges[variable] = replace(ranges[variable], low=low, high=high)
    if all(span.fixed for span in ranges.values()):
        raise InputError("every variable is fixed; at least one must have a range")
    return ranges


def _angle_size(problem: Problem, option: str) -> float:
    size = radians_in(problem.unit(ANGLE)) if ANGLE in problem.ranges else None
    if size is None:
        raise InputError(
            f"sampling.{option} needs an angle called {ANGLE}; {problem.name} has none"
        )
    return size


def _in_angle_unit(problem: Problem, unit: str | None) -> Problem:
    """The same problem with theta in another unit, which matters only if it is an input."""
    if unit is None:
        return problem
    old, new = _angle_size(problem, "angle_unit"), radians_in(unit) or 1
    if ANGLE not in problem.inputs or math.isclose(old, new):
        return problem
    half_turn = {size: PI if size == 1 else number(round(math.pi / size, 9)) for size in (old, new)}

    def converted(text: float | str) -> str:
        return str(
            problem.read(text).substitute({ANGLE: name(ANGLE) * half_turn[old] / half_turn[new]})
        )

    def scaled(span: tuple[float | str, float | str] | None) -> tuple[float, ...] | None:
        return span and tuple(round(amount(end) * old / new, 12) for end in span)

    definition, angle = problem.definition, problem.definition.variables[ANGLE]
    variables = {
        key: variable
        if variable.formula is None
        else structs.replace(variable, formula=converted(variable.formula))
        for key, variable in definition.variables.items()
    }
    variables[ANGLE] = structs.replace(
        angle,
        unit=unit,
        range=scaled(angle.range),
        limits=scaled(angle.limits),
        value=None if angle.value is None else amount(angle.value) * old / new,
    )
    return Problem(
        problem.name,
        structs.replace(
            definition,
            variables=variables,
            formula=converted(definition.formula or 0),
            constraints=[converted(text) for text in definition.constraints],
        ),
    )
