"""Values and derivatives of a formula, as written, in float64 or in 384 bits."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import gmpy2
import numpy as np
from numpy.typing import NDArray

from runner.expressions.operations import OPERATIONS
from runner.expressions.tree import Expr, number

Array = NDArray[Any]
Columns = Mapping[str, Array]


def high_precision() -> AbstractContextManager[Any]:
    """The context for `precise` numbers. Bounded exponents keep towers of powers cheap."""
    context: AbstractContextManager[Any] = gmpy2.context(precision=384, emax=2**14, emin=-(2**14))
    return context


def precise(values: Sequence[float] | Array) -> Array:
    """The values as gmpy2 numbers, read as the decimals that they print as."""
    return np.array([gmpy2.mpfr(repr(float(value))) for value in values], dtype=object)


class Program:
    """A formula flattened into steps, operands first. Every number is a constant of its own."""

    def __init__(self, formula: Expr) -> None:
        self.formula = formula
        self.steps: list[tuple[Expr, list[int]]] = []
        self._add(formula)
        exponents = {operands[1] for node, operands in self.steps if node.op == "pow"}
        # Whole exponents stay fixed: any other power of a negative base is not real.
        self.constant_steps = [
            index
            for index, (node, _) in enumerate(self.steps)
            if node.op == "number" and not (index in exponents and node.value.is_integer())
        ]
        self.constants = np.array([self.steps[index][0].value for index in self.constant_steps])

    def _add(self, node: Expr) -> int:
        operands = [self._add(arg) for arg in node.args]
        self.steps.append((node, operands))
        return len(self.steps) - 1

    def with_constants(self, constants: Array) -> Expr:
        chosen = dict(zip(self.constant_steps, constants, strict=True))
        steps = iter(range(len(self.steps)))
        return self.formula.rebuild(
            lambda node: number(chosen[index]) if (index := next(steps)) in chosen else node
        )

    def trace(self, columns: Columns, constants: Array | None = None) -> list[Any]:
        """The value of every step. Columns of `precise` numbers give precise values."""
        first = next(iter(columns.values()))
        exact = first.dtype == object
        given = {} if constants is None else dict(zip(self.constant_steps, constants, strict=True))
        values: list[Any] = []
        with np.errstate(all="ignore"):
            for index, (node, operands) in enumerate(self.steps):
                if operands:
                    operation = OPERATIONS[node.op]
                    function = operation.precise if exact else operation.fast
                    values.append(function(*[values[operand] for operand in operands]))
                elif node.op == "name":
                    values.append(columns[node.name])
                elif index in given:
                    values.append(given[index])
                elif node.op == "pi":
                    values.append(gmpy2.const_pi() if exact else np.float64(np.pi))
                else:
                    values.append(gmpy2.mpfr(repr(node.value)) if exact else np.float64(node.value))
        if np.shape(values[-1])[-1:] != first.shape[-1:]:
            values[-1] = values[-1] * np.ones_like(first)
        return values

    def __call__(self, columns: Columns, constants: Array | None = None) -> Array:
        result: Array = self.trace(columns, constants)[-1]
        return result

    def sensitivities(self, values: list[Any], wanted: Sequence[int]) -> Array:
        """The derivative of the result by the value of each wanted step, one row a step."""
        exact = values[-1].dtype == object

        def call(op: str, *operands: Any) -> Any:
            return (OPERATIONS[op].precise if exact else OPERATIONS[op].fast)(*operands)

        needed = set(wanted)
        for index, (_, operands) in enumerate(self.steps):
            if not needed.isdisjoint(operands):
                needed.add(index)
        adjoints = {len(values) - 1: np.ones_like(values[-1])}
        with np.errstate(all="ignore"):
            for index in sorted(needed, reverse=True):
                node, operands = self.steps[index]
                arguments = [values[operand] for operand in operands]
                for position, operand in enumerate(operands):
                    if operand in needed:
                        slope = OPERATIONS[node.op].slopes[position](
                            call, values[index], *arguments
                        )
                        adjoints[operand] = adjoints[index] * slope
        rows = np.array([adjoints[index] for index in wanted]).reshape(-1, len(values[-1]))
        # 0 * inf arises where a branch is unused or a root is taken of 0.
        return np.where(np.isfinite(rows.astype(float)), rows, 0)


def evaluate(formula: Expr, columns: Columns) -> Array:
    return Program(formula)(columns)


def value_of(formula: Expr) -> float:
    """The value of a formula without variables."""
    with high_precision():
        return float(evaluate(formula, {"": precise([0])})[0])
