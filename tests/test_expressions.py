import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner import InputError
from runner.expressions import Expr, Program, evaluate, high_precision, name, number, parse, precise
from runner.expressions.operations import OPERATIONS

trees = st.recursive(
    st.sampled_from([name("x"), name("y")]) | st.floats(-1e300, 1e300).map(number),
    lambda smaller: st.sampled_from(sorted(OPERATIONS)).flatmap(
        lambda op: st.tuples(*[smaller] * OPERATIONS[op].arity).map(lambda args: Expr(op, args))
    ),
    max_leaves=8,
)
PIECES = [
    *"xy1.e+-*/^(),<>= _0j",
    "**",
    "sin",
    "lambda",
    "if",
    "not",
    "max",
    "9e999",
    "²",
    "٣",
    "pi",
]


@pytest.mark.parametrize("word", ["E", "S", "N", "I", "gamma", "lambda", "θ", "sin"])
def test_any_word_can_be_a_variable(word):
    assert evaluate(parse(f"{word}^2 + {word}**3", [word]), {word: np.array([2.0])}) == [12]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x + z", "unknown name 'z'"),
        ("sine(x)", "did you mean 'sin'"),
        ("sin(x, x)", "takes 1 argument"),
        ("__import__('os')", "unexpected"),
        ("x.real", "only numbers"),
        ("x +", "cannot read"),
        ("", "cannot read"),
        ("1e999", "too large"),
        ("x" * 50_001, "longer than 50,000"),
        ("sin(" * 500 + "x" + ")" * 500, "nested more than 150"),
        ("-" * 5000 + "x", "nested more than 150"),
        ("+".join(["(" + "*".join("x" * 60) + ")"] * 60), "more than 3,000 nodes"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text, ["x"])


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=12))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        formula = parse(text, ["x", "y"])
        assert parse(formula.text(), ["x", "y"]) == formula


@settings(max_examples=300, derandomize=True, deadline=None)
@given(trees)
def test_printing_keeps_the_value(tree):
    columns = {"x": np.array([0.3, -2.0]), "y": np.array([1.5, 0.1])}
    again = parse(tree.text(), columns)
    np.testing.assert_array_equal(evaluate(again, columns), evaluate(tree, columns))


@pytest.mark.parametrize("op", OPERATIONS)
def test_both_precisions_agree_and_slopes_match_differences(op):
    operands = [1.3 if op == "acosh" else 0.3, 0.7, 0.4][: OPERATIONS[op].arity]
    program, columns = Program(Expr(op, tuple(map(number, operands)))), {"x": np.zeros(1)}
    with high_precision():
        assert float(program({"x": precise([0])})[0]) == pytest.approx(program(columns)[0])
    slopes = program.sensitivities(program.trace(columns), program.constant_steps)
    for slope, step in zip(slopes, 1e-6 * np.eye(len(operands)), strict=True):
        change = program(columns, operands + step) - program(columns, operands - step)
        assert slope == pytest.approx(change / 2e-6, abs=1e-7)
