"""Pose the problem as a physicist would, search it several ways, and keep the simplest answer."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from runner.engines.answers import Found
from runner.engines.backend import EngineFailure
from runner.engines.pool import Session
from runner.expressions import Expr, evaluate, number
from runner.protocols import frames
from runner.protocols.frames import Frame
from runner.protocols.observations import Observations
from runner.protocols.selection import Contest

_SEARCHED_ROWS = 500
_KEPT_ROWS = 5000
_GROUPS_SHARE = 0.7


@dataclass(frozen=True)
class Transform:
    """The engine fits the framed target to this power."""

    power: float
    undo: Callable[[Expr], Expr]


TRANSFORMS = {
    "identity": Transform(1, lambda formula: formula),
    "sqrt": Transform(0.5, lambda formula: formula**2),
    "inverse": Transform(-1, lambda formula: number(1) / formula),
}


class Physics(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="physics"):
    """docs/protocols.md describes each step."""

    preset: Literal["restart", "full_budget"] | None
    dimensionless: bool
    cosine: bool
    scale: bool
    relative: bool
    polish: bool
    restarts: bool
    transforms: Annotated[tuple[Literal["identity", "sqrt", "inverse"], ...], Meta(min_length=1)]
    select: bool

    def run(self, seen: Observations, engine: Session, seed: int, budget: float) -> Found:
        notes: list[str] = []
        seen = _shuffled(seen, seed, notes)
        reduced, plain = self._frames(seen, notes)
        contest = Contest(seen, self.relative, self.polish)
        engine.start(weighted=self.relative)

        engines_choices, refusals = [], []
        for count, transform in enumerate(itertools.cycle(self.transforms), start=1):
            # A scale that the data do not declare defeats the groups, so the end goes without.
            groups_failed = engine.seconds > _GROUPS_SHARE * budget or (
                count > 1 and reduced and not reduced.inputs
            )
            frame = reduced if reduced and not groups_failed else plain
            seconds = 0.95 * budget - engine.seconds
            seconds = min(seconds, budget / len(self.transforms)) if self.restarts else seconds
            try:
                found = self._search(
                    engine, contest, frame, seen, TRANSFORMS[transform], _seed(seed, count), seconds
                )
            except EngineFailure as failure:
                if failure.status != "unsupported":
                    raise
                refusals.append(failure)
            else:
                formulas = list(dict.fromkeys([found.best, *found.front]))
                engines_choices.append(
                    contest.enter(formulas, frame, lambda: engine.seconds > budget)[0]
                )
                notes += [note for note in found.notes if note not in notes]
            # Many formulas reach the noise, so each transform gets a turn to find a simpler one.
            settled = contest.at_rounding() or (
                contest.at_noise() and count >= len(self.transforms)
            )
            hopeless = len(refusals) == count >= len(self.transforms)
            if settled or hopeless or not self.restarts or engine.seconds > 0.9 * budget:
                break
        if not engines_choices:
            raise refusals[0]
        winner = (
            contest.best() if self.select else min(engines_choices, key=lambda entry: entry.error)
        )
        if reduced and winner.frame is not reduced:
            notes.append(
                "a formula outside the dimensionless groups fits better; is a scale missing?"
            )
        return Found(
            best := contest.final(winner), [best, *contest.front()], [*notes, f"searches: {count}"]
        )

    def _search(
        self,
        engine: Session,
        contest: Contest,
        frame: Frame,
        seen: Observations,
        transform: Transform,
        seed: int,
        seconds: float,
    ) -> Found:
        """Formulas for the framed target. It is transformed only if it keeps one sign."""
        rows = slice(min(contest.fitted_rows, _SEARCHED_ROWS))
        X, y = frame.table(seen)
        if not frame.inputs:  # the units alone fix the formula
            return Found(number(np.median(y)), [], [])
        sign = np.sign(y[0])
        if not np.all(sign * y > 0):
            sign, transform = 1, TRANSFORMS["identity"]
        # Error bars carried into the frame, and then through the transform.
        errors = (
            contest.scale
            / np.abs(evaluate(frame.unit, seen.columns))
            * np.abs(y) ** (transform.power - 1)
        )
        weights = (errors.min() / errors[rows]) ** 2 if self.relative else None
        found = engine.fit(X[rows], (sign * y[rows]) ** transform.power, weights, seed, seconds)
        best, *front = (
            transform.undo(g) if sign > 0 else -transform.undo(g)
            for g in (found.best, *found.front)
        )
        return Found(best, front, found.notes)

    def _frames(self, seen: Observations, notes: list[str]) -> tuple[Frame | None, Frame]:
        """The problem in dimensionless groups if that can be done, and in its own variables."""
        reduced = None
        if self.dimensionless and seen.dimensions is None:
            notes.append("not reduced to dimensionless groups: units are missing")
        elif self.dimensionless and not (reduced := frames.dimensionless(seen)):
            notes.append("not reduced to dimensionless groups: the units cannot balance")

        def finished(frame: Frame) -> Frame:
            frame = frames.varying(frame, seen)
            frame = frames.with_cosines(frame, seen) if self.cosine else frame
            return frames.scaled(frame, seen) if self.scale else frame

        return reduced and finished(reduced), finished(Frame.plain(seen))


def _shuffled(seen: Observations, seed: int, notes: list[str]) -> Observations:
    rows = np.random.default_rng(seed).permutation(len(seen.y))[:_KEPT_ROWS]
    if len(seen.y) > _KEPT_ROWS:
        notes.append(
            f"the search used {_SEARCHED_ROWS} random rows, and the constants {_KEPT_ROWS}"
        )
    errors = None if seen.errors is None else seen.errors[rows]
    return replace(seen, X=seen.X[rows], y=seen.y[rows], errors=errors)


def _seed(seed: int, search: int) -> int:
    return int(np.random.default_rng([seed, search]).integers(2**31))
