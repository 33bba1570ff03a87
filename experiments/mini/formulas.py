"""Seeded random formulas and their points, after the pre-training data of Biggio et al."""

import random
from collections.abc import Callable, Iterator
from functools import cache, reduce

import numpy as np
import sympy
import torch
from torch import Tensor

from adapters.nesymres.vocabulary import VARIABLES, WORDS, arity, evaluate

Skeleton = tuple[str, ...]

OPERATORS = range(1, 6)
BINARY: dict[Callable[..., sympy.Expr], int] = {
    sympy.Add: 10,
    sympy.Mul: 10,
    (lambda a, b: a - b): 5,
    (lambda a, b: a / b): 5,
}
UNARY: dict[Callable[..., sympy.Expr], int] = {
    **dict.fromkeys([sympy.sqrt, sympy.log, sympy.exp, sympy.sin, sympy.cos, sympy.tan], 4),
    sympy.asin: 2,
    (lambda a: a**2): 4,
    (lambda a: a**3): 2,
    (lambda a: a**4): 1,
    (lambda a: a**5): 1,
}
SLOTTED = (sympy.Symbol, sympy.sin, sympy.cos, sympy.tan, sympy.asin, sympy.exp)
LONGEST = 24
LARGEST_VALUE = 5e4


def skeletons(seed: int) -> Iterator[Skeleton]:
    """Prefix targets without end, repeats included."""
    rng = random.Random(seed)
    while True:
        formula = _tree(rng.choice(OPERATORS), [], rng)
        formula = formula.as_coeff_Add()[1]
        factor, formula = formula.as_coeff_Mul()
        words = _words(_with_constants(sympy.sign(factor) * formula, rng))
        used = tuple(name for name in VARIABLES if name in words)
        gapless = used and used == VARIABLES[: len(used)]
        if gapless and len(words) <= LONGEST and set(words) <= set(WORDS):
            yield words


def example(words: Skeleton, points: int, rng: np.random.Generator) -> tuple[Tensor, Tensor] | None:
    """A table of (x_1, x_2, x_3, y) and its constants; None if too many values are unusable."""
    drawn = points + points // 25
    reach = np.exp(rng.uniform(np.log(0.5), np.log(20), 3))
    low = reach * np.where(rng.random(3) < 0.5, -1, rng.uniform(0, 0.3, 3))
    inputs = rng.uniform(low, reach, (drawn, 3)) * [name in words for name in VARIABLES]
    columns = torch.from_numpy(inputs).unbind(1)
    constants = torch.tensor(_constants(words, rng), dtype=torch.float64)
    y = evaluate(words, columns, constants.unbind()).numpy()
    table = np.column_stack([inputs, y])[np.abs(y) < LARGEST_VALUE][:points]
    if len(table) < points or np.ptp(table[:, 3]) < 1e-4:
        return None
    return torch.from_numpy(table.astype(np.float32)), constants


@cache
def _shapes(operators: int) -> int:
    """How many unary-binary trees have this many operators."""
    if operators == 0:
        return 1
    return _shapes(operators - 1) + sum(_binary_shapes(operators))


def _binary_shapes(operators: int) -> list[int]:
    return [_shapes(left) * _shapes(operators - 1 - left) for left in range(operators)]


def _tree(operators: int, used: list[str], rng: random.Random) -> sympy.Expr:
    if operators == 0:
        name = rng.choice(VARIABLES[: len(set(used)) + 1])
        used.append(name)
        return sympy.Symbol(name)
    weights = [*_binary_shapes(operators), _shapes(operators - 1)]
    [left] = rng.choices(range(operators + 1), weights)
    table, sizes = (
        (UNARY, [operators - 1]) if left == operators else (BINARY, [left, operators - 1 - left])
    )
    [operation] = rng.choices(list(table), list(table.values()))
    return operation(*(_tree(size, used, rng) for size in sizes))


def _with_constants(formula: sympy.Expr, rng: random.Random) -> sympy.Expr:
    """Fill up to three of the slots a*(b + u) around variables and some functions."""
    slots = 2 * sum(isinstance(node, SLOTTED) for node in sympy.preorder_traversal(formula))
    filled = set(rng.sample(range(slots), min(slots, rng.randrange(4))))
    fill = (slot in filled for slot in range(slots))

    def rebuild(node: sympy.Expr) -> sympy.Expr:
        result = node.func(*map(rebuild, node.args)) if node.args else node
        if isinstance(node, SLOTTED):
            result = result + 0.731 if next(fill) else result
            result = result * 1.379 if next(fill) else result
        return result

    return rebuild(formula)


def _words(node: sympy.Expr) -> Skeleton:
    if node.is_Float:
        return ("c",)
    if node.is_Rational and not node.is_Integer:
        return ("div", str(node.p), str(node.q))
    if node.is_Pow and node.exp == sympy.S.Half:
        return ("sqrt", *_words(node.base))
    if not node.args:
        return (str(node),)
    word = "ln" if node.func == sympy.log else node.func.__name__.lower()
    *others, last = map(_words, node.args)
    nested = reduce(lambda right, left: (word, *left, *right), reversed(others), last)
    return nested if others else (word, *last)


def _constants(words: Skeleton, rng: np.random.Generator) -> list[float]:
    """Offsets from U(-2, 2), and factors from U(0.1, 5) of either sign."""
    parents, values = ["mul"], []
    for word in words:
        parent = parents.pop()
        parents += [word] * arity(word)
        if word == "c" and parent == "add":
            values.append(rng.uniform(-2, 2))
        elif word == "c":
            values.append(rng.uniform(0.1, 5) * (1 if rng.random() < 0.5 else -1))
    return values
