"""The one parser and evaluator of formulas."""

from runner.expressions.parser import parse
from runner.expressions.program import Array, Columns, Program, evaluate, high_precision, precise
from runner.expressions.tree import Expr, name, number

__all__ = [
    "Array",
    "Columns",
    "Expr",
    "Program",
    "evaluate",
    "high_precision",
    "name",
    "number",
    "parse",
    "precise",
]
