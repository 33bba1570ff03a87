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
    formula, goal, previous = program.formula, None, np.inf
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
            # At a root the constants come to rest; on the way to a limit they creep on.
            creeping = error > 1e-6 * previous and _moves(constants, next(steps, None))
            limit = creeping or _stands_in_for_a_limit(program, constants, law, target)
            return not limit and _everywhere(program, constants, law)
        previous = error
    return False


def _moves(constants: Array, step: tuple[Array, float] | None) -> bool:
    return bool(step and np.any(np.abs((step[0] / constants).astype(float) - 1) > _SETTLED))


def _stands_in_for_a_limit(program: Program, constants: Array, law: Law, target: Target) -> bool:
    """The law itself may be saturated on its domain."""
    count = _saturated(program, constants, target)
    return count > 0 and count > _saturated(law.truth, precise(law.truth.constants), target)


def _everywhere(program: Program, constants: Array, law: Law) -> bool:
    """A formula in pieces can be identical on the few fitted points and not on the rest."""
    tolerance = 1e-10
    worst = deviation_at(program, law, law.domain.probes, law.on_probes, tolerance, constants)
    return worst.size <= tolerance


def _saturated(program: Program, constants: Array, target: Target) -> int:
    """How many parts, such as tanh(100*E), cannot be told from their limit in any precision."""
    values = program.trace(target.columns, constants)
    far = []
    for index, (node, operands) in enumerate(program.steps):
        if node.op in _SATURATING and node.names:
            far += [index] * bool(np.min(np.abs(values[operands[0]])) > _SATURATING[node.op])
        elif node.op in ("exp", "pow") and node.names:
            far += [index] * bool(np.min(np.abs(np.log(np.abs(values[index].astype(float))))) > 20)
    count = 0
    for index, slope in zip(far, program.sensitivities(values, far) if far else [], strict=True):
        weight, size = np.abs(slope / target.scale), np.abs(values[index])
        # A coefficient of 0 removes a part; a power counts only once it has died away.
        present = np.max(weight) > 1e-30 or np.min(size) > 1e9
        spent = program.steps[index][0].op in _SATURATING or np.max(weight * size) < 1e-20
        count += bool(present and spent)
    return count
