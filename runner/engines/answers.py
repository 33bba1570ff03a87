"""Reading an engine's answer, and checking each formula against the engine's own predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from adapters.contract import Answer, Candidate, Request
from runner.engines.backend import EngineFailure
from runner.errors import InputError
from runner.expressions import Array, Expr, Program, evaluate, parse

_FLOAT32_ROUNDING = 8 * float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class Found:
    """Formulas in x0, x1, ..., with anything that the user should know about them."""

    best: Expr
    front: list[Expr]
    notes: list[str]


def read_answer(fields: Any) -> Answer:
    try:
        front = [Candidate(**member) for member in fields["front"]]
        best, readings = Candidate(**fields["best"]), list(fields["readings"])
        return Answer(best, front, dict(fields["settings"]), readings)
    except (TypeError, KeyError, ValueError):
        raise EngineFailure(
            "crashed", f"the engine returned {fields!r:.80}, not an Answer"
        ) from None


def check_answer(answer: Answer, request: Request) -> Found:
    try:
        texts = answer.readings or [answer.best.expression]
        best, *others = (parse(str(text), request.names) for text in texts)
    except InputError as error:
        raise EngineFailure("crashed", f"the engine's formula is unusable: {error}") from None
    if others:
        best = min(best, *others, key=lambda formula: _gap(formula, answer.best, request))
    notes = []
    if not _predicts(best, answer.best, request):
        fault = "the engine's formula does not give the engine's own predictions"
        if not answer.readings:
            raise EngineFailure("crashed", f"{fault}: {best.text(digits=6):.200}")
        notes.append(f"{fault}; it is judged as printed")
    front, unusable = {best: None}, 0
    for member in answer.front:
        try:
            formula = parse(str(member.expression), request.names)
        except InputError:
            formula = None
        if formula and _predicts(formula, member, request):
            front[formula] = None
        else:
            unusable += 1
    if unusable:
        notes.append(f"{unusable} of the front left out: unreadable, or unlike its predictions")
    return Found(best, sorted(front, key=lambda formula: formula.size), notes)


def _columns(request: Request) -> dict[str, Array]:
    return dict(zip(request.names, request.checked_rows.T, strict=True))


def _gap(formula: Expr, candidate: Candidate, request: Request) -> float:
    """The mean distance from the engine's predictions, each counted up to the target's range."""
    gaps = evaluate(formula, _columns(request)) - np.asarray(candidate.predictions, dtype=float)
    return float(np.mean(np.fmin(np.abs(gaps), np.ptp(request.y))))


def _predicts(formula: Expr, candidate: Candidate, request: Request) -> bool:
    """Equal within what rounding every step to 32 bits can explain, on all rows but a few."""
    if candidate.predictions is None:
        return True
    program = Program(formula)
    values = program.trace(_columns(request))
    try:
        theirs = np.asarray(candidate.predictions, dtype=float).reshape(values[-1].shape)
    except (TypeError, ValueError):
        return False
    with np.errstate(all="ignore"):
        slopes = program.sensitivities(values, range(len(values)))
        rounding = np.nansum(np.abs(slopes * np.broadcast_arrays(*values)), axis=0)
        equal = np.abs(values[-1] - theirs) <= _FLOAT32_ROUNDING * rounding + 1e-4 * np.abs(theirs)
    return bool(np.mean(equal | ~(np.isfinite(theirs) | np.isfinite(values[-1]))) >= 0.98)
