"""A formula as an immutable tree, and its text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(1, 6)
_INFIX = {
    "greater": (" > ", 0),
    "add": (" + ", _SUM),
    "sub": (" - ", _SUM),
    "mul": ("*", _PRODUCT),
    "div": ("/", _PRODUCT),
    "pow": ("**", _POWER),
}


@dataclass(frozen=True, slots=True, repr=False)
class Expr:
    """An operation on `args`, or one of the leaves "number", "name" and "pi"."""

    op: str
    args: tuple[Expr, ...] = ()
    value: float = 0.0
    name: str = ""

    def __add__(self, other: Expr) -> Expr:
        return Expr("add", (self, other))

    def __sub__(self, other: Expr) -> Expr:
        return Expr("sub", (self, other))

    def __mul__(self, other: Expr) -> Expr:
        return Expr("mul", (self, other))

    def __truediv__(self, other: Expr) -> Expr:
        return Expr("div", (self, other))

    def __pow__(self, exponent: float) -> Expr:
        return Expr("pow", (self, number(exponent)))

    def __neg__(self) -> Expr:
        return number(-self.value) if self.op == "number" else Expr("neg", (self,))

    def __repr__(self) -> str:
        return self.text()

    def nodes(self) -> Iterator[Expr]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.args))

    @property
    def size(self) -> int:
        return sum(1 for _ in self.nodes())

    @property
    def names(self) -> set[str]:
        return {node.name for node in self.nodes() if node.op == "name"}

    def rebuild(self, change: Callable[[Expr], Expr]) -> Expr:
        """Apply `change` to every node: children first, from left to right."""
        if not self.args:
            return change(self)
        return change(Expr(self.op, tuple([arg.rebuild(change) for arg in self.args])))

    def substitute(self, replacements: Mapping[str, Expr]) -> Expr:
        return self.rebuild(lambda node: replacements.get(node.name, node))

    def text(self, digits: int | None = None) -> str:
        """Python syntax that parses back to this tree; full precision unless `digits` is given."""
        return self._printed(digits)[0]

    def _printed(self, digits: int | None) -> tuple[str, int]:
        if self.op == "number":
            shown = f"{self.value:.{digits}g}" if digits else repr(self.value).removesuffix(".0")
            return shown, _SIGNED if shown.startswith("-") else _ATOM
        if not self.args:
            return self.name or self.op, _ATOM
        parts = [arg._printed(digits) for arg in self.args]
        if self.op == "neg":
            return "-" + _bracket(*parts[0], _POWER), _SIGNED
        if self.op not in _INFIX:
            return f"{self.op}({', '.join(text for text, _ in parts)})", _ATOM
        symbol, rank = _INFIX[self.op]
        left = _bracket(*parts[0], _ATOM if self.op == "pow" else max(rank, _SUM))
        right = _bracket(*parts[1], _POWER if parts[1][1] == _SIGNED else rank + 1)
        return left + symbol + right, rank


def _bracket(text: str, rank: int, needed: int) -> str:
    return text if rank >= needed else f"({text})"


def number(value: float) -> Expr:
    return Expr("number", value=float(value))


def name(identifier: str) -> Expr:
    return Expr("name", name=identifier)


PI = Expr("pi")
