from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import quad

from runner import InputError, load_problem
from runner.config import job_for
from runner.expressions import evaluate
from runner.files import options_in
from runner.report.paper import printed_rows, rejudged
from tests.support import PROCESSES, documented

ALPHA = 1 / 137


def points(problem, *overrides):
    return job_for([f"problem={problem}", *overrides]).dataset()


def law(name, **values):
    problem = load_problem(name)
    return evaluate(
        problem.truth, problem.complete({k: np.atleast_1d(v) for k, v in values.items()})
    )


def total(name, **values):
    """The cross section over all angles."""
    return 2 * np.pi * quad(lambda a: law(name, theta=a, **values)[0] * np.sin(a), 0, np.pi)[0]


@pytest.mark.parametrize("name", options_in("problem"))
def test_hydra_and_the_catalogue_read_a_problem_alike(name):
    assert job_for([f"problem={name}"]).problem.definition == load_problem(name).definition


@pytest.mark.parametrize("process", PROCESSES)
def test_three_forms_see_the_same_events(process):
    stu, cos, theta = (points(f"{process}_{form}").train for form in ("stu", "cos", "theta"))
    np.testing.assert_allclose([stu.y, cos.y], [theta.y] * 2, rtol=1e-12)
    np.testing.assert_allclose(np.cos(theta.X[:, 1]), cos.X[:, 1])
    np.testing.assert_allclose(stu.X[:, 0], cos.X[:, 0] ** 2)


@pytest.mark.parametrize(
    ("process", "shape"),
    {
        "moller": lambda x: (3 + x**2) ** 2 / (1 - x**2) ** 2,
        "bhabha": lambda x: (3 + x**2) ** 2 / (4 * (1 - x) ** 2),
        "emu": lambda x: (x**2 + 2 * x + 5) / (2 * (1 - x) ** 2),
        "mupp": lambda x: (1 + x**2) / 4,
    }.items(),
)
def test_cross_sections_are_per_solid_angle_with_no_factor_of_two_pi(process, shape):
    train = points(f"{process}_cos").train
    E, x = train.X.T
    np.testing.assert_allclose(train.y, ALPHA**2 * shape(x) / E**2, rtol=1e-10)


def test_t_and_u_reach_minus_s_and_the_three_sum_to_zero():
    s, t, u = points("emu_stu").test.X.T
    assert np.abs((s + t + u) / s).max() < 1e-15
    assert max((t / s).min(), (u / s).min()) < -0.98


def test_paper_sampling_gives_13_of_the_15_printed_errors():
    rows = [row for row in printed_rows() if row.engine == "pysr"]
    far = {r.problem for r in rows if rejudged(r)[1] != pytest.approx(float(r.mse), 0.04, 1e-20)}
    assert (len(rows), far) == (15, {"bhabha_theta", "bhabha_stu"})


def test_paper_sampling_is_a_grid_in_degrees():
    train = points("t_theta", "sampling=paper").train
    np.testing.assert_allclose(train.X, np.column_stack([[1] * 50, np.linspace(10, 170, 50)]))
    np.testing.assert_allclose(train.y, (np.cos(np.radians(train.X[:, 1])) - 1) / 2)


@pytest.mark.parametrize(
    ("override", "holds"),
    {
        "sampling.points=7": lambda E, theta: len(E) == 7,
        "sampling.energy=3": lambda E, theta: set(E) == {3},
        "sampling.energy=[20,30]": lambda E, theta: 20 < E.min() < E.max() < 30,
        "sampling.window=[20,40]": lambda E, theta: 0.349 < theta.min() < theta.max() < 0.699,
        "sampling.angle_unit=deg": lambda E, theta: 10 < theta.min() < 160 < theta.max() < 170,
        "+sampling.ranges.E=[2,3]": lambda E, theta: 2 < E.min() < E.max() < 3,
    }.items(),
)
def test_each_sampling_option_changes_the_points(override, holds):
    assert holds(*points("mupp_theta", override).train.X.T)
    assert not holds(*points("mupp_theta").train.X.T)


@pytest.mark.parametrize(("uniform_in", "share"), [("theta", 60 / 160), ("cos", 0.5 / 0.9848)])
def test_angles_are_uniform_in_what_is_asked(uniform_in, share):
    x = points("t_cos", "sampling.points=20000", f"sampling.uniform_in={uniform_in}").train.X[:, 1]
    assert np.mean(np.abs(x) < 0.5) == pytest.approx(share, abs=0.01)


def test_noise_is_relative_and_leaves_the_rest_alone():
    clean, noisy = (points("emu_cos", "sampling.points=5000", f"noise={n}") for n in (0, 0.1))
    assert np.std(noisy.train.y / clean.train.y) == pytest.approx(0.1, rel=0.05)
    assert np.array_equal(noisy.train.X, clean.train.X)
    assert np.array_equal(noisy.test.y, clean.test.y)


def test_points_depend_on_the_seed_and_not_on_the_backend():
    first = points("t_cos", "seed=4")
    assert np.array_equal(first.train.X, points("t_cos", "seed=4", "backend=operon").train.X)
    assert not np.isin(first.train.y, [*first.test.y, *points("t_cos", "seed=5").train.y]).any()


def test_extrapolation_lies_outside_the_training_window_and_energies():
    E, theta = points("t_theta", "sampling.window=[60,120]").extrapolation.X.T
    assert len(E) == 500
    assert np.all((E < 1) | (E > 14))
    assert np.all(np.abs(theta - np.pi / 2) > np.pi / 6)


@pytest.mark.parametrize(
    ("name", "value"),
    {
        "qqprime": 2.22,
        "qq": 3.26,
        "qqbar": 2.59,
        "qqbar_gg": 1.04,
        "gg_qqbar": 0.146,
        "qg": 6.11,
        "gg": 30.4,
    }.items(),
)
def test_qcd_at_90_degrees(name, value):
    squared = law(f"qcd_{name}", E=3.0, theta=np.pi / 2) * 4 * 9 / 0.118**2
    assert squared == pytest.approx(value, rel=4e-3)


def test_muon_pairs_have_the_textbook_total_cross_section():
    massless = 4 * np.pi * ALPHA**2 / (3 * 25)
    assert total("mupp_theta", E=5.0) == pytest.approx(massless)
    assert total("mupp_threshold", E=5.0, m=2.0) == pytest.approx(massless * 0.6 * (3 - 0.36) / 2)


def test_klein_nishina_tends_to_thomson():
    assert total("klein_nishina", E=1e-9, m=0.5) == pytest.approx(
        8 * np.pi / 3 * (ALPHA / 0.5) ** 2
    )


def test_massless_compton_is_klein_nishina_at_high_energy():
    # dσ/dt is the same in both frames: π dσ/dΩ over the scattered photon's squared energy.
    s, theta, m = 4.0, 2.0, 1e-4
    E, t = s / (2 * m), -s * (1 - np.cos(theta)) / 2
    scattered = E + t / (2 * m)
    angle = 2 * np.arcsin(np.sqrt(-t / (4 * E * scattered)))
    at_rest = law("klein_nishina", E=E, m=m, theta=angle) / scattered**2
    assert law("compton", E=2.0, theta=theta) / (s / 4) == pytest.approx(at_rest, rel=1e-5)


def test_mott_tends_to_rutherford():
    kinetic = 1e-4**2 / 2
    rutherford = (ALPHA / (4 * kinetic * np.sin(0.5) ** 2)) ** 2
    assert law("mott", p=1e-4, m=1.0, theta=1.0) == pytest.approx(rutherford)


def test_annihilation_has_the_known_angular_shape():
    known = ALPHA**2 / 4 * (1 + np.cos(1) ** 2) / np.sin(1) ** 2
    assert law("annihilation", E=2.0, theta=1.0) == pytest.approx(known)


def test_a_resonance_peaks_at_the_unitarity_limit_with_its_width():
    peak, side = law("breit_wigner", E=np.array([3, 3 + 5e-6]), M=3.0, Gamma=1e-5)
    assert (peak, side / peak) == pytest.approx((12 * np.pi / 9, 0.5), rel=1e-4)


def test_the_manuals_law_runs_like_one_of_ours(cli, polynomial):
    Path("pendulum.yaml").write_text(documented("problems.md", "pendulum.yaml"))
    assert "exact (Y)" in cli("judge", "pendulum.yaml", "6.2832*sqrt(L/g)*(1 + a**2/16)").out
    assert "pendulum: T(L, g, a)" in cli(polynomial, "problem=pendulum.yaml").out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("sqrt(L/g)", "sqrt(L*g)", "dimensions of the law do not balance"),
        ("sqrt(L/g)", "sqrt(l/g)", "unknown name 'l'"),
        ("formula:", "formulae:", "did you mean 'formula'"),
        ("unit: m,", "unit: mtr,", "cannot read the unit 'mtr'"),
        ("[0.1, 2]", "[2, 0.1]", "from low to high"),
        ("a**2/16", "log(-a)", "not finite and real"),
        ("  g:", "  L:", "'L' appears twice"),
        ("L*a < 1", "L*a < -1", "constraints leave less than 1%"),
    ],
)
def test_a_faulty_law_is_refused_with_its_cause(tmp_path, old, new, cause):
    path = tmp_path / "law.yaml"
    path.write_text(documented("problems.md", "pendulum.yaml").replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_problem(path)
