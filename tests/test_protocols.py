"""The physics protocol around a polynomial fit, which alone recovers none of these laws."""

from pathlib import Path

import numpy as np
import pytest
import yaml

import runner
from runner.expressions import parse
from runner.problems.sampling import Points
from runner.protocols import frames
from runner.protocols.selection import has_pole
from runner.trial import observations


@pytest.fixture
def physics(polynomial):
    def run(problem, *overrides):
        if isinstance(problem, dict):
            Path("law.yaml").write_text(yaml.safe_dump(problem))
            problem = "law.yaml"
        return runner.run(polynomial, *overrides, problem=problem, protocol="physics", budget=2)

    return run


def law(formula, unit, **variables):
    fields = {name: {"unit": unit, "range": [1, 3]} for name, unit in variables.items()}
    return {"variables": fields, "formula": formula, "target": {"unit": unit}}


@pytest.mark.parametrize(
    ("step", "problem"),
    [
        ("dimensionless=false", "mupp_cos"),
        ("cosine=false", "mupp_theta"),
        ("transforms=[identity]", law("1/(1 + x**3)", "", x="")),
        ("transforms=[identity,inverse]", law("(1 + x**3)**2", "", x="")),
        ("restarts=false", law("1/(1 + x**3)", "", x="")),
    ],
)
def test_a_law_is_recovered_with_a_step_and_not_without(physics, step, problem):
    assert physics(problem).recovered
    assert not physics(problem, f"protocol.{step}").recovered


def test_polish_and_selection_remove_idle_terms_under_noise(physics):
    chosen, plain = (
        physics("mupp_cos", "noise=0.01", *off)
        for off in ([], ["protocol.polish=false", "protocol.select=false"])
    )
    assert chosen.recovered
    assert chosen.metrics["nodes"] < plain.metrics["nodes"]


def test_several_scales_and_a_target_that_changes_sign(physics):
    result = physics(law("m*v**2*(a/b - 1)", "J", m="kg", v="m/s", a="K", b="K"))
    assert result.recovered
    assert result.verdict.dimensions_ok


def test_units_alone_can_fix_the_law(physics):
    assert physics(law("2*pi*sqrt(L/g)", "s", L="m", g="m/s^2")).recovered


def test_degrees_are_mapped_back(physics):
    assert physics("mupp_theta", "sampling.angle_unit=deg").recovered


def test_without_usable_units_it_goes_on_and_says_so(physics, polynomial):
    missing = physics(law("x**2", None, x=None))
    data = {"t [s]": np.arange(1.0, 20), "d [m]": 4.9 * np.arange(1.0, 20) ** 2}
    unbalanced = runner.run(polynomial, data=data, protocol="physics", truth="4.9*t**2")
    assert (missing.recovered, unbalanced.recovered) == (True, True)
    assert "units are missing" in repr(missing)
    assert "cannot balance" in repr(unbalanced)


def test_the_target_is_brought_to_order_one():
    train = Points(np.array([[1.0, 0.1], [2, 0.2], [3, 0.3]]), np.array([-1e-9, -2e-9, -4e-9]))
    seen = observations(runner.load_problem("t_cos"), train, noise=0)
    assert frames.scaled(frames.Frame.plain(seen), seen).table(seen)[1] == pytest.approx(
        [0.5, 1, 2]
    )


@pytest.mark.parametrize(
    ("text", "pole"),
    [("1/(x - 1.5)", True), ("1/(x - 1.5)**2", True), ("tan(x)", True), ("1/(x - 3)**2", False)],
)
def test_poles_between_the_points(text, pole):
    assert has_pole(parse(text, ["x"]), {"x": np.array([1.0, 2.0])}) is pole
