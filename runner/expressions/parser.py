"""Text to tree. Formulas are read with `ast` and never executed."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Collection

from runner.errors import InputError, unknown
from runner.expressions.operations import OPERATIONS
from runner.expressions.tree import PI, Expr, name, number

MAX_CHARACTERS = 50_000
MAX_NODES = 3_000
MAX_DEPTH = 150

_IDENTIFIER = re.compile(r"(?<![\w.])[^\W\d]\w*")
_STRAY = re.compile(r"[^\w\s.+\-*/^(),<>=]")
_BINARY = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_ONE = number(1)


def _call(op: str, *args: Expr) -> Expr:
    return Expr(op, args)


_SYNONYMS = {
    "ln": "log",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "arcsinh": "asinh",
    "arccosh": "acosh",
    "arctanh": "atanh",
    "maximum": "max",
    "minimum": "min",
}
_SHORTHANDS: dict[str, Callable[..., Expr]] = {
    "square": lambda a: a**2,
    "cube": lambda a: a**3,
    "inv": lambda a: _ONE / a,
    "psqrt": lambda a: _call("sqrt", _call("abs", a)),
    "plog": lambda a: _call("log", _call("abs", a)),
    "log2": lambda a: _call("log", a) / _call("log", number(2)),
    "log10": lambda a: _call("log", a) / _call("log", number(10)),
    "log1p": lambda a: _call("log", _ONE + a),
    "expm1": lambda a: _call("exp", a) - _ONE,
    "sec": lambda a: _ONE / _call("cos", a),
    "csc": lambda a: _ONE / _call("sin", a),
    "cot": lambda a: _ONE / _call("tan", a),
    "sech": lambda a: _ONE / _call("cosh", a),
    "coth": lambda a: _ONE / _call("tanh", a),
    "erfc": lambda a: _ONE - _call("erf", a),
    "ceil": lambda a: -_call("floor", -a),
    "relu": lambda a: _call("max", a, number(0)),
    "min": lambda a, b: -_call("max", -a, -b),
}


def parse(text: str, names: Collection[str]) -> Expr:
    """Read a formula in `names`, or raise InputError.

    >>> parse("lambda^2 / square(E)", ["E", "lambda"])
    lambda**2/E**2
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the formula is longer than {MAX_CHARACTERS:,} characters")
    quoted = repr(text if len(text) < 80 else text[:76] + " ...")
    if stray := _STRAY.search(text):
        raise InputError(f"unexpected {stray[0]!r} in the formula {quoted}")
    # Numbered stand-ins let a keyword such as `lambda` be a variable.
    words = _IDENTIFIER.findall(text)
    stand_ins = (f"_{index}" for index in range(len(words)))
    source = _IDENTIFIER.sub(lambda _: next(stand_ins), " ".join(text.split()).replace("^", "**"))
    try:
        tree = _Reader(words, names).read(ast.parse(source, mode="eval").body, depth=1)
    except (RecursionError, MemoryError):
        raise _too_deep() from None
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise _too_deep() from None
        hint = "write a*b for a product, and no left-hand side"
        cause = hint if error.msg.startswith("invalid") else error.msg
        raise InputError(f"cannot read the formula {quoted}: {cause}") from None
    if tree.size > MAX_NODES:
        raise InputError(f"the formula has more than {MAX_NODES:,} nodes")
    return tree


def _too_deep() -> InputError:
    return InputError(f"the formula is nested more than {MAX_DEPTH} deep")


class _Reader:
    def __init__(self, words: list[str], names: Collection[str]) -> None:
        self._words = {f"_{index}": word for index, word in enumerate(words)}
        self._names = names

    def read(self, node: ast.expr, depth: int) -> Expr:
        if depth > MAX_DEPTH:
            raise _too_deep()

        def operands(*children: ast.expr) -> tuple[Expr, ...]:
            return tuple([self.read(child, depth + 1) for child in children])

        match node:
            case ast.Constant(int() | float() as value):
                if value > sys.float_info.max:
                    raise InputError("a number in the formula is too large for 64 bits")
                return number(value)
            case ast.Name(stand_in) if stand_in in self._words:
                return self._variable(self._words[stand_in])
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                [inner] = operands(operand)
                return -inner if isinstance(sign, ast.USub) else inner
            case ast.BinOp(left, operator, right) if type(operator) in _BINARY:
                return Expr(_BINARY[type(operator)], operands(left, right))
            case ast.Compare(left, [ast.Gt() | ast.GtE()], [right]):
                return Expr("greater", operands(left, right))
            case ast.Compare(left, [ast.Lt() | ast.LtE()], [right]):
                return Expr("greater", operands(right, left))
            case ast.Call(ast.Name(stand_in), arguments, []) if stand_in in self._words:
                return _apply(self._words[stand_in], operands(*arguments))
        raise SyntaxError("only numbers, names, + - * / ^, one < or >, and functions are allowed")

    def _variable(self, word: str) -> Expr:
        if word in self._names:
            return name(word)
        if word == "pi":
            return PI
        allowed = ", ".join([*self._names, "pi"])
        raise InputError(f"unknown name {word[:80]!r} in the formula; it may use {allowed}")


def _apply(word: str, args: tuple[Expr, ...]) -> Expr:
    function = _SYNONYMS.get(word.lower(), word.lower())
    if function in OPERATIONS:
        arity = OPERATIONS[function].arity
    elif function in _SHORTHANDS:
        arity = len(inspect.signature(_SHORTHANDS[function]).parameters)
    else:
        raise unknown("function", word, [*OPERATIONS, *_SHORTHANDS])
    if len(args) != arity:
        raise InputError(f"{word} takes {arity} argument{'s' * (arity > 1)}, not {len(args)}")
    return Expr(function, args) if function in OPERATIONS else _SHORTHANDS[function](*args)
