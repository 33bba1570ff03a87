"""Same form: with its constants refitted, the formula is identical to the truth."""

from itertools import islice

import numpy as np

from runner.expressions import Array, Expr, Program, number, precise
from runner.expressions.constants import Target, gather, refinements, refit, without_negligible
from runner.judge.closeness import deviation_at
from runner.judge.domain import Law

_IDENTICAL = 1e-40
# A constant that moves by more than this factor is on its way to 0 or to infinity.
_DRIFT = 1e6
_STEPS = 150
_TWELFTHS, _NEAR = (3, 4, 6, 8, 9, 18, *range(12, 200, 12)), 3e-3
# Beyond these arguments a function cannot be told from its asymptote.
_SATURATING = {"tanh": 20, "sinh": 20, "cosh": 20, "erf": 5, "atan": 1e12}
_SETTLED = 1e-6


def same_form_when_close(formula: Expr, law: Law, tolerance: float) -> bool:
    """Tried first without the negligible terms, then with them: the law may have small terms."""
    whole = gather(number(1) * formula)
    pruned = _without_negligible(whole, law, tolerance)
    return _identical(pruned, law) or (pruned != whole and _identical(whole, law))


def same_form_when_far(formula: Expr, law: Law, tolerance: float) -> bool:
    """A term that is not negligible may change its constants, but may not vanish."""
    pruned = _without_negligible(gather(number(1) * formula), law, tolerance)
    fitted, error = refit(pruned, law.target(law.domain.spread(_enough(Program(pruned)))))
    if error > 1e-7 or _without_negligible(fitted, law, 1e-6).size < pruned.size:
        return False
    return _identical(fitted, law)


def _without_negligible(formula: Expr, law: Law, tolerance: float) -> Expr:
    target = law.target(law.domain.probes[::16])
    return gather(number(1) * without_negligible(formula, target.columns, tolerance * target.scale))


def _enough(program: Program) -> int:
    """More points than the constants could interpolate."""
    return 8 * (len(program.constants) // 8 + 2)


def _identical(formula: Expr, law: Law) -> bool:
    """First with few constants free: where a pole is written many times, freeing each copy leads
    the fit into a valley too narrow to follow."""
    program = Program(formula)
    start, groups = _few_free(program.constants)
    if len(groups) < len(start) and _converges(program, start, groups, law):
        return True
    return _converges(program, precise(program.constants), None, law)


def _few_free(constants: Array) -> tuple[Array, Array]:
    """Constants held at the simple ratios that they are near, and the others tied where equal."""
    ratios = np.round(12 * constants)
    simple = (np.abs(12 * constants - ratios) < _NEAR * np.abs(ratios)) & np.isin(
        np.abs(ratios), _TWELFTHS
    )
    # The first is the overall factor.
    first = np.arange(len(constants)) == 0
    simple &= ~first
    tied = [(constants == value) & ~first for value in np.unique(constants[~simple & ~first])]
    return np.where(simple, precise(ratios) / 12, precise(constants)), np.array([first, *tied])


def _converges(program: Program, start: Array, groups: Array | None, law: Law) -> bool:
    formula, goal = program.formula, None
    target: Target = law.precise_spread(_enough(program))
    steps = refinements(program, start, target, groups)
    for constants, error in islice(steps, _STEPS):
        # A limit that starts far along would reach any fixed goal before its constants drift.
        goal = goal or np.clip(1e-25 * error, _IDENTICAL**2, _IDENTICAL)
        moved = np.abs(constants.astype(float) / program.constants)
        if np.any(moved > _DRIFT):
            return False
        if np.any(vanished := moved < 1 / _DRIFT):
            rest = gather(program.with_constants(np.where(vanished, 0, constants)))
            return rest.size < formula.size and _identical(rest, law)
        if error < goal:
            # At a root the constants come to rest; on the way to a limit they keep moving.
            following, _ = next(steps, (constants, error))
            settled = np.all(np.abs((following / constants).astype(float) - 1) < _SETTLED)
            limit = not settled or _saturated(program, constants, target) > _saturated(
                law.truth, precise(law.truth.constants), target
            )
            return not limit and _everywhere(program, constants, law)
    return False


def _everywhere(program: Program, constants: Array, law: Law) -> bool:
    """A formula in pieces can be identical on the few fitted points and not on the rest."""
    tolerance = 1e-10
    worst = deviation_at(program, law, law.domain.probes, law.on_probes, tolerance, constants)
    return worst.size <= tolerance


def _saturated(program: Program, constants: Array, target: Target) -> int:
    """How many parts, such as tanh(100*E), stand in for their limit beyond any precision."""
    steps = [
        index
        for index, (node, _) in enumerate(program.steps)
        if node.op in (*_SATURATING, "exp", "pow") and node.names
    ]
    values = program.trace(target.columns, constants)
    weights = np.abs(program.sensitivities(values, steps) / target.scale) if steps else []
    count = 0
    for index, weight in zip(steps, weights, strict=True):
        node, (operand, *_) = program.steps[index]
        if node.op in _SATURATING:
            far = np.min(np.abs(values[operand])) > _SATURATING[node.op]
        else:  # an exponential or a power that has died away, or is divided away
            size = np.abs(values[index])
            extreme = np.max(size) < 1e-9 or np.min(size) > 1e9
            far = extreme and np.max(weight * size) < 1e-20
        count += bool(far and (np.max(weight) > 1e-30 or np.min(np.abs(values[index])) > 1e9))
    return count
