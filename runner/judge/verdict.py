"""The judge's answer, with its reason."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Literal

import numpy as np

from runner.errors import InputError
from runner.expressions import Expr, Program, high_precision, number
from runner.judge.closeness import Deviation, largest_deviation
from runner.judge.deadline import OutOfTime, time_limit
from runner.judge.domain import Law, law_of
from runner.judge.form import same_form_when_close, same_form_when_far
from runner.judge.typeset import mathml
from runner.problems.catalogue import load_problem
from runner.problems.dimensions import dimension_fault
from runner.problems.problem import Problem

if TYPE_CHECKING:
    from runner.judge.tidy import Tidy

JUDGE_VERSION = 1
TOLERANCE = 1e-3
TIME_LIMIT = 10.0

Status = Literal["exact", "form", "approximate", "wrong", "undecided"]


@dataclass(frozen=True)
class Verdict:
    """docs/judge.md defines each field."""

    status: Status
    reason: str
    dimensions_ok: bool | None
    dimension_fault: str | None
    up_to_constant: bool = field(repr=False)
    formula: Expr = field(repr=False)
    problem: Problem = field(repr=False, compare=False)
    noise: float = field(repr=False)

    @property
    def recovered(self) -> bool:
        return self.status == "exact"

    @cached_property
    def tidy(self) -> Tidy:
        """The formula made readable, as `.text` and `.latex`."""
        from runner.judge.tidy import tidy  # imports SymPy, which the verdict does not need

        # What is dropped must not be the very flaw, nor a small term of the law.
        for negligible in (1e-3, 1e-6, 1e-13):
            shown = tidy(self.formula, self.problem, negligible)
            if shown.symbolic is None or self.status == "undecided":
                break
            if assess(self.problem, shown.text, self.noise, 1).recovered == self.recovered:
                break
        return shown

    def _repr_html_(self) -> str:
        return f"<p>{mathml(self.tidy.latex)}</p><p><b>{self.status}</b>: {escape(self.reason)}</p>"


def assess(
    problem: Problem | str, expression: object, noise: float = 0.0, seconds: float = TIME_LIMIT
) -> Verdict:
    """Judge a formula in the problem's inputs. `noise` widens the tolerance to that level."""
    problem = problem if isinstance(problem, Problem) else load_problem(problem)
    if problem.truth is None:
        raise InputError(f"{problem.name} has no truth to judge against")
    written = problem.parse(str(expression))
    formula = problem.numeric(written)
    try:
        with time_limit(seconds), high_precision(), np.errstate(all="ignore"):
            status, reason, loosely = _decide(formula, law_of(problem), max(TOLERANCE, noise))
    except OutOfTime:
        status, reason, loosely = "undecided", f"the judge needed more than {seconds:g} s", False
    except (ArithmeticError, ValueError, RecursionError) as error:
        status, reason, loosely = "undecided", f"the judge failed: {error!r}", False
    return Verdict(
        status, reason, *check_dimensions(written, problem), loosely, formula, problem, noise
    )


def check_dimensions(formula: Expr, problem: Problem) -> tuple[bool | None, str | None]:
    """Whether the formula obeys the rules of units, and why not. None where units are missing."""
    dimensions = problem.dimensions
    if dimensions.target is None or not formula.names <= dimensions.of.keys():
        return None, None
    fault = dimension_fault(formula, dimensions, dimensions.target)
    return fault is None, fault


def _decide(formula: Expr, law: Law, tolerance: float) -> tuple[Status, str, bool]:
    worst = largest_deviation(Program(formula), law, tolerance)
    if worst.size <= tolerance:
        within = f"within {_percent(worst.size)} everywhere"
        if same_form_when_close(formula, law, tolerance):
            return "exact", f"right form, and {within}", True
        return "approximate", f"{within}, but no choice of its constants makes it the law", False

    def is_exact(variant: Expr) -> bool:
        close = largest_deviation(Program(variant), law, tolerance).size <= tolerance
        return close and same_form_when_close(variant, law, tolerance)

    flaw = _flaw(worst, law)
    values, truth = Program(formula)(law.on_probes.columns), law.on_probes.values
    ratio = float(np.nanmedian(values / truth)) if np.isfinite(values).mean() > 0.99 else math.nan
    if math.isnan(ratio):
        return "wrong", flaw, False
    rescaled = formula / number(ratio) if 0 < abs(ratio) < math.inf else formula
    if is_exact(rescaled):
        return "form", f"right form, {_too(ratio)}", True
    # The offset is best seen where the truth is smallest.
    offset = float(np.nanmedian((values - truth)[np.argsort(np.abs(truth))[:9]]))
    shifted = math.isfinite(offset) and is_exact(formula - number(offset))
    if same_form_when_far(rescaled, law, tolerance):
        return "form", f"right form, but {flaw}", shifted
    return "wrong", f"the law plus {offset:.3g}: {flaw}" if shifted else flaw, shifted


def _flaw(worst: Deviation, law: Law) -> str:
    place = law.domain.describe(worst.point)
    if worst.size == math.inf:
        return f"not finite and real at {place}"
    size = _percent(worst.size) if worst.size < 10 else f"{worst.size:.2g} times the truth"
    return f"off by {size} at {place}"


def _percent(fraction: float) -> str:
    if fraction < 1e-4:
        return "rounding" if fraction < 1e-14 else f"{fraction:.0e}"
    return f"{100 * fraction:.{2 if fraction < 0.995 else 3}g}%"


def _too(ratio: float) -> str:
    size, direction = (abs(ratio), "large") if abs(ratio) > 1 else (1 / abs(ratio), "small")
    amount = f"{size:.3g} times" if size > 1.1 else _percent(abs(abs(ratio) - 1))
    if ratio > 0:
        return f"{amount} too {direction}"
    return "with the wrong sign" + (
        f" and {amount} too {direction}" if size > 1 + TOLERANCE else ""
    )
