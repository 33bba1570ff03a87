"""The model's tokens, and the formulas that prefix sequences of them spell."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch
from torch import Tensor

T = TypeVar("T")

VARIABLES = ("x_1", "x_2", "x_3")
WORDS = (
    *("P", "S", "F", "c"),
    *VARIABLES,
    *("abs", "acos", "add", "asin", "atan", "cos", "cosh", "coth", "div"),
    *("exp", "ln", "mul", "pow", "sin", "sinh", "sqrt", "tan", "tanh"),
    *map(str, range(-3, 6)),
)
PAD, START, END = 0, 1, 2

INFIX = {"add": "+", "mul": "*", "div": "/", "pow": "**"}
OPERATIONS: dict[str, Callable[..., Tensor]] = {
    **{word: getattr(torch, word) for word in WORDS[7:25] if word not in ("ln", "coth")},
    "ln": torch.log,
    "coth": lambda value: 1 / torch.tanh(value),
}


def arity(word: str) -> int:
    return 2 if word in INFIX else int(word in OPERATIONS)


def skeleton(tokens: Sequence[int]) -> list[str] | None:
    """The words after the start token, or None unless they are exactly one tree."""
    missing = 1
    for token in tokens[1:]:
        if missing == 0 or not END < token < len(WORDS):
            return None
        missing += arity(WORDS[token]) - 1
    return None if missing else [WORDS[token] for token in tokens[1:]]


def evaluate(
    words: Sequence[str], columns: Sequence[Tensor], constants: Sequence[Tensor]
) -> Tensor:
    """The formula's values; columns and constants broadcast against each other."""
    return _read(
        iter(words),
        _leaves(columns, constants, lambda word: columns[0].new_tensor(float(word))),
        lambda word, operands: OPERATIONS[word](*operands),
    )


def spell(words: Sequence[str], names: Sequence[str], constants: Sequence[float]) -> str:
    """The formula in Python syntax."""

    def apply(word: str, operands: list[str]) -> str:
        if word in INFIX:
            return f"({operands[0]}{INFIX[word]}{operands[1]})"
        return f"{word}({operands[0]})"

    return _read(iter(words), _leaves(names, [f"({c!r})" for c in constants], "({})".format), apply)


def _leaves(
    variables: Sequence[T], constants: Sequence[T], number: Callable[[str], T]
) -> Callable[[str], T]:
    unused = iter(constants)

    def leaf(word: str) -> T:
        if word == "c":
            return next(unused)
        return variables[VARIABLES.index(word)] if word in VARIABLES else number(word)

    return leaf


def _read(words: Iterator[str], leaf: Callable[[str], T], apply: Callable[[str, list[T]], T]) -> T:
    word = next(words)
    operands = [_read(words, leaf, apply) for _ in range(arity(word))]
    return apply(word, operands) if operands else leaf(word)
