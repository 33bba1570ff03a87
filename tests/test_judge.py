import json
import random

import numpy as np
import pytest

from runner import assess, load_problem
from runner.expressions import Expr, Program, name, number, parse
from runner.files import options_in
from runner.judge.measures import tree_distance
from runner.judge.tidy import tidy_truth
from runner.problems.catalogue import build_problem
from runner.report.paper import printed_rows, rejudged
from tests.support import DATA

CASES = [json.loads(line) for line in (DATA / "cases.jsonl").read_text().splitlines()]
PROBLEMS = {name: load_problem(name) for name in options_in("problem")}


def law(formula, **ranges):
    variables = {key: {"range": span} for key, span in ranges.items()}
    return build_problem("law", {"variables": variables, "formula": formula})


def test_every_labelled_case_is_right():
    verdicts = [assess(PROBLEMS[case["problem"]], case["expression"]) for case in CASES]
    pairs = zip(CASES, verdicts, strict=True)
    assert [c for c, v in pairs if v.recovered != c["recovered"] or v.status == "undecided"] == []
    assert len(CASES) == 305


def test_table_3_gets_the_papers_own_marks():
    rows = printed_rows()
    assert ["NY"[rejudged(row)[0].recovered] for row in rows] == [row.recovered for row in rows]
    assert len(rows) == 30


def rewritten(formula, variable, rng):
    """The same function, with one node written another way."""
    c = repr(rng.uniform(0.3, 3))
    forms = [
        *(f"(f*{c})/{c}", "(f + v) - v", "f*v/v", "-(-f)", "1/(1/f)", "f**3/f**2"),
        *(f"f*{c} + f*(1 - {c})", "f*(sin(v)**2 + cos(v)**2)", "f + 0*v", "f*exp(log(v**2))/v**2"),
    ]
    form, chosen = parse(rng.choice(forms), ["f", "v"]), rng.choice(list(formula.nodes()))

    def change(node):
        return form.substitute({"f": node, "v": variable}) if node == chosen else node

    return formula if chosen.op == "number" else formula.rebuild(change)


def jittered(formula, rng):
    """Every constant a little off, as an engine in 32 bits leaves them."""
    program = Program(formula)
    return program.with_constants([c * (1 + rng.gauss(0, 2e-7)) for c in program.constants])


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_rewrites_keep_a_law_and_changes_break_it(problem):
    rng = random.Random(problem.name)
    variable = name(problem.inputs[0])
    typical = problem.at(np.full((1, len(problem.ranges)), 0.9))[variable.name][0]
    reduced = variable / number(typical)
    for _ in range(4):
        same = rewritten(rewritten(problem.truth, variable, rng), variable, rng)
        assert assess(problem, same.text()).status == "exact", same
        assert assess(problem, (number(1.0004) * same).text()).status == "exact", same
        assert assess(problem, (number(1.003) * same).text()).status == "form", same
        assert assess(problem, jittered(problem.truth, rng).text()).status == "exact", problem
        bent = same * (number(1) + number(0.05) * Expr("sin", (reduced,)))
        assert assess(problem, bent.text()).status == "wrong", bent


@pytest.mark.parametrize("scale", [1e-30, 1, 1e25])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_units_and_overall_scale_do_not_matter(scale, unit):
    problem = law(f"{scale}*sin(x/{unit})*exp(-y)", x=[-3 * unit, 3 * unit], y=[0, 30])
    expected = {
        f"{scale}*sin({1.000001 / unit}*x)/exp(y)": "exact",
        f"{2 * scale}*sin({1 / unit}*x)/exp(y)": "form",
        f"{scale}*sin(x/{unit})/(exp(y) + y)": "wrong",
    }
    assert {text: assess(problem, text).status for text in expected} == expected


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("exp(x)*x/x", "exact"),
        ("exp(x) + 1e-9*x", "exact"),
        ("cosh(x) + sinh(x)", "exact"),
        ("exp(1.1*x)", "form"),
        ("(1 + x/1e7)**1e7", "approximate"),
        ("1 + x + x**2/2 + x**3/6 + x**4/24 + x**5/120 + x**6/720", "approximate"),
        ("exp(x)*tanh(40 + x)", "approximate"),
        ("exp(x)*sinh(9 + 5*x)/cosh(9 + 5*x)", "approximate"),
        ("exp(x)*sinh(200 + x)/cosh(200 + x)", "approximate"),
        ("exp(x)*atan(exp(12 + x))/1.5707963", "approximate"),
        ("exp(x)*(1 + (x + 9)**-4.5)", "approximate"),
        ("exp(x) + 1e-9/(x - 0.123456)", "form"),
        ("exp(x) + exp(-1e9*(x - 0.3)**2)", "wrong"),
        ("exp(abs(x))", "wrong"),
        ("exp(sqrt(x)**2)", "wrong"),
        ("9**9**9**9", "wrong"),
    ],
)
def test_limits_series_poles_and_spikes(text, status):
    assert assess(law("exp(x)", x=[-0.5, 0.5]), text).status == status


@pytest.mark.parametrize(
    ("truth", "text", "recovered"),
    [
        ("z*abs(x)", "z*abs(x + 1e-8)", True),
        ("z*sin(25*pi*x)", "z*sin(78.539816*x)", True),
        ("x*cosh(25*z)", "x*cosh(25.0000001*z)", True),
        ("z", "z + 1e-12/((x - 0.3)**2 + (z - 4)**2)", False),
        ("z", "z + 1e-6/((z - 2)/z**9*1e9 + 1e-3)", False),
    ],
)
def test_kinks_many_zeros_and_hidden_poles(truth, text, recovered):
    assert assess(law(truth, x=[-1, 1], z=[1, 14]), text).recovered == recovered


def test_a_law_in_eight_inputs():
    problem = law("a*b*c*d/(e + f + g + h)", **dict.fromkeys("abcdefgh", (1, 5)))
    assert assess(problem, "d*c/((h + g + f + e)/b/a)").recovered
    assert not assess(problem, "a*b*c*d/(e + f + 2*g)").recovered


def test_noise_widens_the_tolerance():
    problem, text = PROBLEMS["s_cos"], "1.005*E**2"
    assert [assess(problem, text, noise).status for noise in (0, 0.01)] == ["form", "exact"]


def test_past_its_time_limit_the_judge_is_undecided():
    text = "+".join(f"sin({k}.5*E*x)/(E + {k}.1)" for k in range(140))
    verdict = assess(PROBLEMS["t_cos"], text, seconds=0.002)
    assert (verdict.status, verdict.recovered) == ("undecided", False)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("2*pi*E**2*(x - 1)/2", "right form, 6.28 times too large"),
        ("E**2*(1 - x)/2", "right form, with the wrong sign"),
        ("log(x)", "not finite and real at"),
        ("E**2*(x - 1)/2 + 3", "the law plus 3"),
    ],
)
def test_reasons(text, reason):
    assert reason in assess(PROBLEMS["t_cos"], text).reason


@pytest.mark.parametrize(
    ("problem", "text", "fault"),
    [
        ("t_cos", "E**2*x - 3*E*E", None),
        ("t_cos", "E*(E + x)", "E + x combines energy with dimensionless"),
        ("t_cos", "E**2*exp(E)", "in exp(E), E is energy, not a pure number"),
        ("mupp_stu", "t/s", "t/s is dimensionless, but should be energy^-2"),
        ("velocity_srsd", "(u + v)/(1 + 1.1e-17*u*v)", None),
        ("velocity_feynman", "(u + v)/(1 + 1.1e-17*u*v)", "combines"),
    ],
)
def test_dimensions(problem, text, fault):
    verdict = assess(PROBLEMS[problem], text)
    assert verdict.dimensions_ok is (fault is None)
    assert (fault or "") in (verdict.dimension_fault or "")


def test_srbenchs_rule_holds_for_small_constants():
    problem, truth = PROBLEMS["mupp_cos"], "1.332e-5*(1 + x**2)/E**2"
    texts = [truth, f"7*{truth}", f"{truth} + 1e-6", f"7*{truth} + 1e-6", f"{truth}/E"]
    assert [assess(problem, t).up_to_constant for t in texts] == [True, True, True, False, False]


def test_tree_distance_ignores_the_values_of_numbers():
    problem = law("2.5*x*sin(y)", x=[1, 2], y=[1, 2])
    texts = ["7*sin(y)*x", "7*cos(y)*x", "exp(x + y)/(x - 3*y**2)"]
    distances = [tree_distance(assess(problem, t).tidy, tidy_truth(problem)) for t in texts]
    assert distances == [0, 1 / 5, 1]


def test_the_tidy_formula_is_short_but_hides_no_flaw():
    verdict = assess("t_cos", "(x*E - E)*(E*0.49999997) + 1e-14*x")
    assert (verdict.status, verdict.tidy.text) == ("exact", "E**2*(x - 1)/2")
    assert verdict.tidy.latex == r"\frac{E^{2} \left(x - 1\right)}{2}"
    flawed = assess("t_cos", "(x*E - E)*(E*0.49999997) + 1e-9/(x - 0.5)")
    assert (flawed.status, "x - 1/2" in flawed.tidy.text) == ("form", True)
