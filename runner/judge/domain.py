"""A problem's whole physical domain as probe points, with the truth and its scale on them."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from runner.expressions import Array, Columns, Program, precise
from runner.expressions.constants import Target
from runner.problems.problem import Problem
from runner.problems.units import radians_in

_PROBES = 3000
# Of unrelated lengths, so that not all steps from one zero can end on another.
_NEIGHBOURHOOD = 0.02 * np.array([[1], [0.83], [0.61], [0.37]])
_CLOUD, _SHRINK, _ZOOMS = 64, 3.0, 60
_SYMBOLS = {"theta": "θ", "phi": "φ"}


class Domain:
    """Points are rows of the unit cube: one fraction for each independent variable."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._rng = np.random.default_rng(0)
        probes = self._in_box() if problem.hull is None else self._in_hull(problem.hull)
        self.probes = probes[problem.allows(problem.at(probes))]
        self.columns = problem.at(self.probes)
        self._cloud = self.probes[self._rng.integers(len(self.probes), size=(_ZOOMS, _CLOUD))]
        # In a box, half of the steps follow one axis, which a narrow valley often does too.
        self._axes = np.ones((_CLOUD, len(problem.ranges)))
        if problem.hull is None:
            self._axes[::2] = np.resize(np.eye(len(problem.ranges)), self._axes[::2].shape)

    def _in_box(self) -> Array:
        """Random points, then corners, then points on and ever nearer to the faces."""
        shape = (_PROBES // 3, len(self.problem.ranges))
        uniform = self._rng.random((_PROBES, shape[1]))
        corners = self._rng.integers(2, size=(256, shape[1]))
        corners[:2] = [[0], [1]]
        corners = np.unique(corners, axis=0)
        edge = np.abs(self._rng.integers(2, size=shape) - 10 ** self._rng.uniform(-9, -1, shape))
        near_faces = np.where(self._rng.random(shape) < 0.6, edge, uniform[: shape[0]])
        return np.vstack([uniform[shape[0] :], corners, near_faces])

    def _in_hull(self, rows: Array) -> Array:
        one, other = rows[self._rng.integers(len(rows), size=(2, _PROBES // 2))]
        between = one + self._rng.random((len(one), 1)) * (other - one)
        return np.vstack([between, rows[rows.argmin(0)], rows[rows.argmax(0)], one])

    def spread(self, count: int) -> Array:
        """A few points in general position, and the ends of each range, moved slightly inwards."""
        ends = self.probes[np.unique([self.probes.argmin(0), self.probes.argmax(0)])][:8]
        inset: Array = np.vstack([self.probes[:count], ends + 1e-4 * (self.probes[0] - ends)])
        return inset[self.problem.allows(self.problem.at(inset))]

    def precise_columns(self, points: Array) -> dict[str, Array]:
        """The variables in high precision, a hair away from any isolated point such as x = 0."""
        columns = self.problem.at(points)
        independent = {}
        for name in self.problem.ranges:
            values = precise(columns[name])
            independent[name] = values + (precise(self.columns[name][1:2]) - values) * 1e-25
        return self.problem.complete(independent)

    def zoom(self, sizes: Callable[[Columns], Array]) -> Array:
        """Points that close in on the minimum of each row of `sizes`, while it may be 0."""
        smallest = np.nan_to_num(sizes(self.columns), nan=math.inf)
        best, least = self.probes[smallest.argmin(axis=1)], smallest.min(axis=1)
        rows, visited = np.arange(len(best)), [best]
        reach = np.full((len(best), 1, 1), 1 / _SHRINK)
        for towards in self._cloud:
            if not len(rows):
                break
            # Steps towards other points of the domain stay inside a box or a hull.
            cloud = best[:, None] + reach * self._axes * (towards - best[:, None])
            columns, each = self.problem.at(cloud), np.arange(len(rows))
            found = sizes(columns)[rows, each]
            found = np.where(self.problem.allows(columns) & ~np.isnan(found), found, math.inf)
            # Progress in a cloud of like values shows that the minimum is not yet within reach.
            far = (found.min(1) < 0.97 * least) & (found.max(1) < 100 * least)
            reach = reach / np.where(far, 1, _SHRINK)[:, None, None]
            best = np.where((found.min(1) < least)[:, None], cloud[each, found.argmin(1)], best)
            least = np.minimum(found.min(1), least)
            visited.append(best)
            falling = (far | (found.max(1) > 1.2 * least)) & (reach.ravel() > 1e-11)
            rows, best, least, reach = (part[falling] for part in (rows, best, least, reach))
        return np.vstack(visited)

    def crossings(self, values: Callable[[Columns], Array]) -> Array:
        """Points that close in on a change of sign in each row of `values` that has one."""
        found, visited = values(self.columns), [self.probes[:0]]
        rows = np.flatnonzero((found < 0).any(axis=1) & (found > 0).any(axis=1))
        below, above = (self.probes[side[rows].argmax(axis=1)] for side in (found < 0, found > 0))
        shares, each = np.linspace(0, 1, _CLOUD)[:, None], np.arange(len(rows))
        for _ in range(6 if len(rows) else 0):
            line = below[:, None] + shares * (above - below)[:, None]
            first = (values(self.problem.at(line))[rows, each] > 0).argmax(axis=1).clip(1)
            below, above = line[each, first - 1], line[each, first]
            visited.append(below)
        points = np.vstack(visited)
        return points[self.problem.allows(self.problem.at(points))]

    def describe(self, point: Array) -> str:
        columns, parts = self.problem.at(point[None]), []
        for name, span in self.problem.ranges.items():
            value, size = columns[name][0], radians_in(self.problem.unit(name))
            if abs(value) < 1e-6 * (span.high - span.low) and span.low < 0 < span.high:
                value = 0
            if not span.fixed:
                shown = f"{math.degrees(value * size):.4g}°" if size else f"{value:.4g}"
                parts.append(f"{_SYMBOLS.get(name, name)} = {shown}")
        return ", ".join(parts)


class Law:
    """The truth on a domain, and the scale against which a deviation from it counts."""

    def __init__(self, domain: Domain) -> None:
        assert domain.problem.truth is not None
        self.domain, self.truth = domain, Program(domain.problem.truth)
        nearest_zero = domain.zoom(lambda columns: np.abs(self.truth(columns))[None])[-1:]
        smallest = np.abs(self.truth(domain.problem.at(nearest_zero)))
        values = self.truth(domain.columns)
        self._vanishes = bool(
            (np.any(values <= 0) and np.any(values >= 0))
            or smallest < 1e-6 * self._floor(nearest_zero)
        )
        self.on_probes = self.target(domain.probes)
        self.precise_spread = cache(lambda count: self.precise_target(domain.spread(count)))

    def target(self, points: Array) -> Target:
        columns = self.domain.problem.at(points)
        return self._target(points, columns)

    def precise_target(self, points: Array) -> Target:
        return self._target(points, self.domain.precise_columns(points))

    def _target(self, points: Array, columns: Columns) -> Target:
        values = self.truth(columns)
        scale = np.abs(values.astype(float))
        if self._vanishes:
            scale = np.fmax(scale, self._floor(points))
        return Target(columns, values, np.maximum(scale, np.finfo(float).tiny))

    def _floor(self, points: Array) -> Array:
        """The truth's size a short step to either side, whichever is less.

        That exceeds its size at the point only beside a zero, however steep the truth is.
        """
        steps = self.domain.probes[0:8:2] - self.domain.probes[1:8:2]
        steps = _NEIGHBOURHOOD * steps / np.abs(steps).max(axis=1, keepdims=True).clip(1e-9)
        beside = points + np.array([steps, -steps])[:, :, None]
        sizes = np.abs(self.truth(self.domain.problem.at(beside)))
        floor: Array = np.fmax.reduce(np.fmin.reduce(sizes))
        return floor


@lru_cache(maxsize=64)
def domain_of(problem: Problem) -> Domain:
    return Domain(problem)


@lru_cache(maxsize=64)
def law_of(problem: Problem) -> Law:
    return Law(domain_of(problem))
