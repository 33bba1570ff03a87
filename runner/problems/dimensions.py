"""The rules of units, applied to a formula."""

from dataclasses import dataclass

import numpy as np

from runner.expressions import Array, Expr
from runner.expressions.program import value_of
from runner.problems.units import DIMENSIONLESS, Dimensions

# Engines print E**2 as E**1.999998.
_EXPONENT_TOLERANCE = 1e-3
_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3}


@dataclass(frozen=True)
class _Term:
    dimension: Array
    # A number is a factor, so the term can absorb the dimensions of the declared constants.
    has_number: bool = False
    is_zero: bool = False


class _Mismatch(Exception):
    pass


def dimension_fault(formula: Expr, dimensions: Dimensions, expected: Array) -> str | None:
    """The first breach of the rules of units, naming its subexpression; None if there is none."""
    try:
        term = _term(formula, dimensions)
    except _Mismatch as mismatch:
        return str(mismatch)
    if _compatible(term, _Term(expected), dimensions):
        return None
    found, needed = map(dimensions.describe, (term.dimension, expected))
    return f"{_short(formula)} is {found}, but should be {needed}"


def _short(formula: Expr) -> str:
    text = formula.text(digits=4)
    return text if len(text) <= 60 else text[:56] + " ..."


def _compatible(left: _Term, right: _Term, dimensions: Dimensions) -> bool:
    gap = left.dimension - right.dimension
    if gap.any() and (left.has_number or right.has_number) and dimensions.constants.any():
        gap = dimensions.unexplained(gap)
    return left.is_zero or right.is_zero or bool(np.abs(gap).max() < _EXPONENT_TOLERANCE)


def _term(node: Expr, dimensions: Dimensions) -> _Term:
    if node.op == "name":
        return _Term(dimensions.of[node.name])
    if not node.args:
        return _Term(DIMENSIONLESS, True, node.op == "number" and node.value == 0)
    terms = [_term(arg, dimensions) for arg in node.args]
    first, last = terms[0], terms[-1]
    has_number = first.has_number or last.has_number
    match node.op:
        case "neg" | "abs":
            return first
        case "sign":
            return _Term(DIMENSIONLESS)
        case "mul":
            return _Term(
                first.dimension + last.dimension, has_number, first.is_zero or last.is_zero
            )
        case "div":
            return _Term(first.dimension - last.dimension, has_number, first.is_zero)
        case "sqrt" | "cbrt" | "pow" if node.op in _ROOTS or not node.args[1].names:
            power = _ROOTS.get(node.op) or value_of(node.args[1])
            raised = np.array(
                [exponent and exponent * power for exponent in first.dimension.tolist()]
            )
            return _Term(raised, first.has_number, first.is_zero)
        case "add" | "sub" | "max" | "greater" | "where":
            left = terms[-2]
            if not _compatible(left, last, dimensions):
                one, other = map(dimensions.describe, (left.dimension, last.dimension))
                raise _Mismatch(f"{_short(node)} combines {one} with {other}")
            strictest = min(left, last, key=lambda term: (term.is_zero, term.has_number))
            return _Term(DIMENSIONLESS) if node.op == "greater" else strictest
    for arg, term in zip(node.args, terms, strict=True):
        if not _compatible(term, _Term(DIMENSIONLESS), dimensions):
            found = dimensions.describe(term.dimension)
            raise _Mismatch(f"in {_short(node)}, {_short(arg)} is {found}, not a pure number")
    return _Term(
        DIMENSIONLESS, is_zero=first.is_zero and value_of(Expr(node.op, _zeros(node))) == 0
    )


def _zeros(node: Expr) -> tuple[Expr, ...]:
    return (Expr("number"),) * len(node.args)
