"""The numeric constants of a formula: gathering, dropping and refitting them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import mul

import numpy as np

from runner.expressions.program import Array, Columns, Program, value_of
from runner.expressions.tree import Expr, number

_ZERO = number(0)
_SLOW_STEPS = 4


@dataclass(frozen=True)
class Target:
    """Values to fit, and the scale in which each point's residual is counted."""

    columns: Columns
    values: Array
    scale: Array

    def residuals(self, predictions: Array) -> Array:
        with np.errstate(all="ignore"):
            result: Array = (predictions - self.values) / self.scale
        return result


def root_mean_square(residuals: Array) -> float:
    """Infinite unless every residual is finite."""
    with np.errstate(all="ignore"):
        result = math.sqrt(np.mean(residuals.astype(float) ** 2))
    return math.inf if math.isnan(result) else result


def gather(formula: Expr) -> Expr:
    """Fold constant parts, give each product one coefficient, and remove what 0 multiplies.

    >>> from runner.expressions import parse
    >>> gather(parse("x/4*(1 + 1) + 0*sin(x)", ["x"]))
    0.5*x
    """
    return formula.rebuild(_gather_node)


def _gather_node(node: Expr) -> Expr:
    if node.op == "pi" or (node.args and all(arg.op == "number" for arg in node.args)):
        value = value_of(node)
        return number(value) if math.isfinite(value) else node
    if node.op in ("add", "sub") and _ZERO in node.args:
        left, right = node.args
        return left if right == _ZERO else right if node.op == "add" else _gather_node(-right)
    if node.op == "pow" and node.args[1] == _ZERO:
        return number(1)
    if node.op not in ("mul", "div", "neg"):
        return node
    above, below = factors(node)
    numbers = [[part.value for part in side if part.op == "number"] for side in (above, below)]
    if not any(numbers) or math.prod(numbers[1]) == 0:
        return node
    coefficient = math.prod(numbers[0]) / math.prod(numbers[1])
    if coefficient == 0:
        return _ZERO
    above, below = ([part for part in side if part.op != "number"] for side in (above, below))
    product: Expr = reduce(mul, above, number(coefficient))
    return product / reduce(mul, below) if below else product


def factors(node: Expr) -> tuple[list[Expr], list[Expr]]:
    """The factors above and below the line."""
    if node.op == "neg":
        return factors(number(-1) * node.args[0])
    if node.op not in ("mul", "div"):
        return [node], []
    (above, below), right = factors(node.args[0]), factors(node.args[1])
    more_above, more_below = right if node.op == "mul" else right[::-1]
    return above + more_above, below + more_below


def without_negligible(formula: Expr, columns: Columns, allowed: Array) -> Expr:
    """Set to 0 the constants whose loss, all together, moves no value by more than `allowed`."""
    program = Program(formula)
    original, kept = program(columns), program.constants
    if not len(kept):
        return formula

    def change(constants: Array) -> Array:
        with np.errstate(all="ignore"):
            moved: Array = np.max(np.abs(program(columns, constants) - original) / allowed, axis=-1)
        return moved

    alone = change((kept[:, None] * (1 - np.eye(len(kept))))[..., None])
    for index in np.argsort(alone)[: np.sum(alone <= 1)]:
        trial = np.where(np.arange(len(kept)) == index, 0, kept)
        if change(trial) <= 1:
            kept = trial
    return gather(program.with_constants(kept))


def refinements(
    program: Program, start: Array, target: Target, groups: Array | None = None
) -> Iterator[tuple[Array, float]]:
    """Ever better constants with their RMS residual, in the precision of the target.

    Each row of `groups` marks constants that move together; those in no row stay as they are.

    Levenberg-Marquardt, damped in proportion to the squared residual, which converges also where
    constants are redundant (Yamashita and Fukushima, 2001). It ends when progress stalls.
    """
    constants, values = start, program.trace(target.columns, start)
    error = root_mean_square(target.residuals(values[-1]))
    yield constants, error
    least_damping = 1e-100 if start.dtype == object else 1e-15
    caution, slow = 1e-2, 0
    while len(constants) and 0 < error < math.inf and slow < _SLOW_STEPS:
        with np.errstate(all="ignore"):
            jacobian = program.sensitivities(values, program.constant_steps) / target.scale
            if groups is not None:
                jacobian = np.array([jacobian[group].sum(axis=0) for group in groups])
            lengths = np.linalg.norm(jacobian.astype(float), axis=1)
            lengths[~((lengths > 0) & np.isfinite(lengths))] = math.inf
            jacobian = jacobian / lengths[:, None]
            normal, gradient = jacobian @ jacobian.T, jacobian @ target.residuals(values[-1])
        for _ in range(8):
            damping = max(caution * min(error, 1) ** 2, least_damping)
            step = _solve(normal + damping * np.eye(len(normal)), gradient) / lengths
            trial = constants - (step if groups is None else step @ groups)
            trial_values = program.trace(target.columns, trial)
            trial_error = root_mean_square(target.residuals(trial_values[-1]))
            if trial_error < error:
                break
            caution = max(30 * damping, 1e-6 * error) / min(error, 1) ** 2
        else:
            return
        slow = slow + 1 if trial_error > 0.9 * error else 0
        constants, values, error, caution = trial, trial_values, trial_error, caution / 10
        yield constants, error


def refit(formula: Expr, target: Target, steps: int = 50) -> tuple[Expr, float]:
    """The formula with least-squares constants in float64, and its RMS residual."""
    program = Program(formula)
    *_, (_, (constants, error)) = zip(
        range(steps), refinements(program, program.constants, target), strict=False
    )
    return program.with_constants(constants), error


def _solve(matrix: Array, vector: Array) -> Array:
    """Gauss-Jordan elimination, as LAPACK takes no gmpy2 numbers. The matrix is positive."""
    table = np.column_stack([matrix, vector])
    with np.errstate(all="ignore"):
        for row in range(len(table)):
            pivot_row = table[row, row:] / table[row, row]
            table[:, row:] -= table[:, row, None] * pivot_row
            table[row, row:] = pivot_row
    return table[:, -1]
