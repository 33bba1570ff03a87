"""A formula made readable: simplified, with negligible terms dropped. Never what is judged."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
import sympy
from sympy.polys.polyerrors import BasePolynomialError

from runner.errors import InputError
from runner.expressions import Expr, evaluate, parse
from runner.expressions.constants import factors, gather, without_negligible
from runner.judge.deadline import OutOfTime, time_limit
from runner.judge.domain import domain_of
from runner.problems.problem import Problem

_NEGLIGIBLE = 1e-3
_DIGITS, _ROUNDING = 6, 1e-5
_LARGEST, _LARGEST_EXPANDED, _HIGHEST_DEGREE = 300, 100, 100
_TIME_LIMIT = 2.0
_FUNCTIONS = {
    "add": sympy.Add,
    "pow": sympy.Pow,
    "sub": lambda a, b: a - b,
    "neg": lambda a: -a,
    "abs": sympy.Abs,
    "max": sympy.Max,
    **{op: sympy.Function(op) for op in ("where", "greater", "cbrt")},
}


@dataclass(frozen=True)
class Tidy:
    text: str
    nodes: int
    # None if the formula is too large to simplify.
    symbolic: sympy.Expr | None

    @cached_property
    def latex(self) -> str:
        if self.symbolic is None:
            return rf"\text{{a formula of {self.nodes} nodes}}"
        names = {symbol: _latex_name(symbol.name) for symbol in self.symbolic.free_symbols}
        return str(sympy.latex(self.symbolic, symbol_names=names, min=-3, max=5))

    def __str__(self) -> str:
        return self.text


def _latex_name(name: str) -> str:
    plain = name.isascii() and name.count("_") < 2 and name.strip("_") == name
    escaped = name.replace("_", r"\_")
    return str(sympy.latex(sympy.Symbol(name))) if plain else rf"\text{{{escaped}}}"


@lru_cache(maxsize=256)
def tidy(formula: Expr, problem: Problem, negligible: float = _NEGLIGIBLE) -> Tidy:
    """The shortest rewrite that stays within `negligible` of the formula on the domain."""
    domain = domain_of(problem)
    columns = problem.at(domain.probes[::16])
    values = evaluate(formula, columns)
    sizes = np.abs(values)

    def is_faithful(rewrite: Expr) -> bool:
        gaps = np.abs(evaluate(rewrite, columns) - values)
        rounding = max(negligible, _ROUNDING) * sizes
        return bool(np.all((gaps <= np.fmax(allowed, rounding))[np.isfinite(values)]))

    best = Tidy(formula.text(_DIGITS), formula.size, None)
    try:
        with time_limit(_TIME_LIMIT), np.errstate(all="ignore"):
            allowed = negligible * np.maximum(sizes, np.quantile(sizes, 0.02))
            pruned = without_negligible(gather(formula), columns, allowed / 2)
            if pruned.size > _LARGEST or _degree(pruned) > _HIGHEST_DEGREE:
                return best
            for rewrite in _rewrites(pruned):
                shown = _shown(rewrite, problem, is_faithful)
                if shown and (best.symbolic is None or shown.nodes <= best.nodes):
                    best = shown
    except (OutOfTime, InputError, BasePolynomialError, ArithmeticError, ValueError, TypeError):
        pass  # SymPy met an infinity or an imaginary number; the best so far is still true
    return best


def _shown(
    rewrite: sympy.Expr, problem: Problem, is_faithful: Callable[[Expr], bool]
) -> Tidy | None:
    """With few digits, or with all where a cancellation needs them."""
    for digits in (_DIGITS, 16):
        rounded = rewrite.xreplace({f: sympy.Float(f, digits) for f in rewrite.atoms(sympy.Float)})
        text = sympy.sstr(rounded, full_prec=False)
        if is_faithful(tree := parse(text, problem.inputs)):
            return Tidy(text, tree.size, rounded)
    return None


def tidy_truth(problem: Problem) -> Tidy | None:
    return None if problem.truth is None else tidy(problem.truth, problem, negligible=1e-5)


def _degree(node: Expr) -> float:
    """A bound on the powers that expanding would make."""
    if node.op == "pow":
        return _degree(node.args[0]) * max(1, abs(node.args[1].value)) + _degree(node.args[1]) - 1
    return max(map(_degree, node.args), default=1)


def _rewrites(formula: Expr) -> Iterator[sympy.Expr]:
    """SymPy's own form, then with one number in front, then as one fraction with its factors."""
    written = _symbolic(formula)
    yield written
    size, shape = _size_and_shape(written)
    yield _number(size) * shape
    if formula.size > _LARGEST_EXPANDED or not written.has(sympy.Add):
        return
    powers = {
        p: sympy.Dummy()
        for p in written.atoms(sympy.Pow, sympy.Function)
        if not (p.is_Pow and p.exp.is_Integer)
    }
    hidden = written.xreplace(powers)
    exact = hidden.xreplace({f: sympy.Rational(str(f)) for f in hidden.atoms(sympy.Float)})
    _, fraction = sympy.sfield(exact)
    (size_above, above), (size_below, below) = map(_normalised, (fraction.numer, fraction.denom))
    size, shape = _size_and_shape(sympy.factor(above / below))
    product = _number(size * size_above / size_below) * shape
    yield product.xreplace({dummy: power for power, dummy in powers.items()})


def _size_and_shape(formula: sympy.Expr) -> tuple[float, sympy.Expr]:
    """A number, and the formula divided by it, in which every sum leads with a coefficient of 1."""
    if formula.is_Number:
        return float(formula), sympy.S.One
    if formula.is_Mul:
        sizes, shapes = zip(*map(_size_and_shape, formula.args), strict=True)
        return math.prod(sizes), sympy.Mul(*shapes)
    if formula.is_Pow and formula.exp.is_Integer:
        size, shape = _size_and_shape(formula.base)
        return size ** int(formula.exp), shape**formula.exp
    if formula.is_Add:
        terms = [_size_and_shape(term) for term in formula.as_ordered_terms()]
        leading = terms[0][0]
        return leading, sympy.Add(*(_number(size / leading) * shape for size, shape in terms))
    return 1.0, formula


def _normalised(polynomial: sympy.polys.rings.PolyElement) -> tuple[float, sympy.Expr]:
    """Its largest coefficient, and the rest in simple ratios to that, so that it can factor."""
    largest = max(polynomial.coeffs(), key=abs, default=1)
    ratios = {powers: float(value / largest) for powers, value in polynomial.terms()}
    terms = {
        powers: sympy.QQ(*(_simple(ratio, 100) or Fraction(f"{ratio:.9g}")).as_integer_ratio())
        for powers, ratio in ratios.items()
        if abs(ratio) > 1e-12
    }
    return float(largest), polynomial.ring.clone(domain=sympy.QQ).from_dict(terms).as_expr()


def _simple(value: float, largest_denominator: int) -> Fraction | None:
    ratio = Fraction(value).limit_denominator(largest_denominator)
    return (
        ratio if abs(ratio.numerator) < 1000 and math.isclose(ratio, value, rel_tol=5e-6) else None
    )


def _number(value: float) -> sympy.Expr:
    ratio = _simple(value, 12)
    return sympy.Float(value) if ratio is None else sympy.Rational(ratio)


def _symbolic(node: Expr) -> sympy.Expr:
    if node.op == "number":
        return _number(node.value)
    if node.op == "name":
        return sympy.Symbol(node.name, real=True)
    if node.op in ("mul", "div"):  # all at once, or SymPy would spread a number over a sum
        above, below = factors(node)
        return sympy.Mul(*map(_symbolic, above), *(1 / _symbolic(factor) for factor in below))
    function = _FUNCTIONS.get(node.op) or getattr(sympy, node.op)
    return function(*map(_symbolic, node.args))
