"""Every operation a formula may use: its value in both precisions, and its derivatives."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gmpy2
import numpy as np

Function = Callable[..., Any]


@dataclass(frozen=True)
class Operation:
    arity: int
    fast: Function
    precise: Function
    # For each operand: (call, result, *operands) -> derivative, where `call(op, *operands)`
    # applies another operation in the precision at hand.
    slopes: tuple[Function, ...]


def _generic(function: Function, *slopes: Function) -> Operation:
    """NumPy applies these to arrays of gmpy2 numbers as it does to floats."""
    return Operation(len(slopes), function, function, slopes)


def _function(fast: Function, precise: Function, *slopes: Function) -> Operation:
    return Operation(len(slopes), fast, np.frompyfunc(precise, len(slopes), 1), slopes)


def _special(name: str) -> Function:
    def function(values: Any) -> Any:
        import scipy.special  # slow to import, and seldom needed

        return getattr(scipy.special, name)(values)

    return function


def _flat(*_: Any) -> int:
    return 0


def _keeping_nan(function: Function) -> Function:
    """An undefined operand leaves the result undefined, as it does in NumPy."""
    return lambda *operands: (
        gmpy2.nan() if any(map(gmpy2.is_nan, operands)) else gmpy2.mpfr(function(*operands))
    )


_GAUSS = 2 / math.sqrt(math.pi)

OPERATIONS = {
    "add": _generic(np.add, lambda f, r, a, b: 1, lambda f, r, a, b: 1),
    "sub": _generic(np.subtract, lambda f, r, a, b: 1, lambda f, r, a, b: -1),
    "mul": _generic(np.multiply, lambda f, r, a, b: b, lambda f, r, a, b: a),
    "div": _generic(np.divide, lambda f, r, a, b: 1 / b, lambda f, r, a, b: -r / b),
    "pow": _generic(
        np.power, lambda f, r, a, b: b * a ** (b - 1), lambda f, r, a, b: r * f("log", abs(a))
    ),
    "neg": _generic(np.negative, lambda f, r, a: -1),
    "abs": _generic(np.abs, lambda f, r, a: f("sign", a)),
    "sqrt": _function(np.sqrt, gmpy2.sqrt, lambda f, r, a: 0.5 / r),
    "cbrt": _function(np.cbrt, gmpy2.cbrt, lambda f, r, a: r / (3 * a)),
    "exp": _function(np.exp, gmpy2.exp, lambda f, r, a: r),
    "log": _function(np.log, gmpy2.log, lambda f, r, a: 1 / a),
    "sin": _function(np.sin, gmpy2.sin, lambda f, r, a: f("cos", a)),
    "cos": _function(np.cos, gmpy2.cos, lambda f, r, a: -f("sin", a)),
    "tan": _function(np.tan, gmpy2.tan, lambda f, r, a: 1 + r * r),
    "asin": _function(np.arcsin, gmpy2.asin, lambda f, r, a: 1 / f("sqrt", 1 - a * a)),
    "acos": _function(np.arccos, gmpy2.acos, lambda f, r, a: -1 / f("sqrt", 1 - a * a)),
    "atan": _function(np.arctan, gmpy2.atan, lambda f, r, a: 1 / (1 + a * a)),
    "sinh": _function(np.sinh, gmpy2.sinh, lambda f, r, a: f("cosh", a)),
    "cosh": _function(np.cosh, gmpy2.cosh, lambda f, r, a: f("sinh", a)),
    "tanh": _function(np.tanh, gmpy2.tanh, lambda f, r, a: 1 - r * r),
    "asinh": _function(np.arcsinh, gmpy2.asinh, lambda f, r, a: 1 / f("sqrt", a * a + 1)),
    "acosh": _function(np.arccosh, gmpy2.acosh, lambda f, r, a: 1 / f("sqrt", a * a - 1)),
    "atanh": _function(np.arctanh, gmpy2.atanh, lambda f, r, a: 1 / (1 - a * a)),
    "erf": _function(_special("erf"), gmpy2.erf, lambda f, r, a: _GAUSS * f("exp", -a * a)),
    "sign": _function(np.sign, _keeping_nan(gmpy2.sign), _flat),
    "floor": _function(np.floor, gmpy2.floor, _flat),
    "max": _function(
        np.maximum,
        _keeping_nan(max),
        lambda f, r, a, b: 1 * (a > b),
        lambda f, r, a, b: 1 * (a <= b),
    ),
    "greater": _function(
        lambda a, b: np.heaviside(a - b, 0), _keeping_nan(lambda a, b: int(a > b)), _flat, _flat
    ),
    "where": _function(
        lambda test, a, b: np.where(test > 0, a, b),
        lambda test, a, b: a if test > 0 else b,
        _flat,
        lambda f, r, test, a, b: 1 * (test > 0),
        lambda f, r, test, a, b: 1 - 1 * (test > 0),
    ),
}
