"""A formula made readable: simplified, with negligible terms dropped. Never what is judged."""

import math
from collections.abc import Iterator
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
_DIGITS = 6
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
    finite = np.isfinite(values)
    best = Tidy(formula.text(_DIGITS), formula.size, None)
    try:
        with time_limit(_TIME_LIMIT), np.errstate(all="ignore"):
            allowed = negligible * np.maximum(np.abs(values), np.quantile(np.abs(values), 0.02))
            pruned = without_negligible(gather(formula), columns, allowed / 2)
            if pruned.size > _LARGEST or _degree(pruned) > _HIGHEST_DEGREE:
                return best
            for rewrite in _rewrites(pruned):
                for digits in (_DIGITS, 16):
                    shown = _rounded(rewrite, digits)
                    tree = parse(sympy.sstr(shown, full_prec=False), problem.inputs)
                    gaps = np.abs(evaluate(tree, columns) - values)
                    if not np.any(
                        finite & ~(gaps <= np.fmax(allowed, negligible * np.abs(values)))
                    ):
                        if best.symbolic is None or tree.size <= best.nodes:
                            best = Tidy(sympy.sstr(shown, full_prec=False), tree.size, shown)
                        break
    except (OutOfTime, InputError, BasePolynomialError, ArithmeticError, ValueError, TypeError):
        pass  # SymPy met an infinity or an imaginary number; the best so far is still true
    return best


def tidy_truth(problem: Problem) -> Tidy | None:
    return problem.truth and tidy(problem.truth, problem, negligible=1e-5)


def _degree(node: Expr) -> float:
    """A bound on the powers that expanding would make."""
    if node.op == "pow":
        return _degree(node.args[0]) * max(1, abs(node.args[1].value)) + _degree(node.args[1]) - 1
    return max(map(_degree, node.args), default=1)


def _rewrites(formula: Expr) -> Iterator[sympy.Expr]:
    """SymPy's own form, then as one fraction with its factors."""
    written = _symbolic(formula)
    yield written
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
    constant, rest = sympy.factor(above / below).as_coeff_Mul()
    parts = [_monic(*factor.as_base_exp()) for factor in sympy.Mul.make_args(rest)]
    size = float(constant) * size_above / size_below * math.prod(scale for scale, _ in parts)
    product = sympy.Mul(_number(size), *(factor for _, factor in parts))
    yield product.xreplace({dummy: power for power, dummy in powers.items()})


def _normalised(polynomial: sympy.polys.rings.PolyElement) -> tuple[float, sympy.Expr]:
    """Its largest coefficient, and the rest in simple ratios to that, so that it can factor."""
    largest = max(polynomial.coeffs(), key=abs, default=1)
    terms = {
        powers: sympy.QQ(
            *(
                _simple(float(value / largest), 100) or Fraction(f"{float(value / largest):.9g}")
            ).as_integer_ratio()
        )
        for powers, value in polynomial.terms()
        if abs(value / largest) > 1e-12
    }
    return float(largest), polynomial.ring.clone(domain=sympy.QQ).from_dict(terms).as_expr()


def _monic(base: sympy.Expr, exponent: sympy.Expr) -> tuple[float, sympy.Expr]:
    """A factor with unwieldy whole coefficients, divided by its leading one."""
    terms = [term.as_coeff_Mul() for term in base.as_ordered_terms()]
    if all(abs(coefficient) < 1000 for coefficient, _ in terms):
        return 1.0, base**exponent
    leading = terms[0][0]
    rescaled = sympy.Add(*(_number(float(c / leading)) * rest for c, rest in terms))
    return float(leading**exponent), rescaled**exponent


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


def _rounded(formula: sympy.Expr, digits: int) -> sympy.Expr:
    return formula.xreplace({f: sympy.Float(f, digits) for f in formula.atoms(sympy.Float)})
