"""The paper's Figures 1 and 2, drawn from our problems."""

import numpy as np

from runner.expressions import Array, evaluate
from runner.problems.catalogue import load_problem
from runner.problems.problem import Problem
from runner.report.pictures import Picture, canvas, png

_PROCESSES = {"moller": "Møller", "bhabha": "Bhabha", "emu": "eμ → eμ", "mupp": "ee → μμ"}
_DEGREES = np.linspace(2, 178, 400)


def figure1() -> Picture:
    figure = canvas(10, 5)
    panels = figure.subplots(2, 2).T
    for name, (upper, lower) in zip(("velocity_feynman", "velocity_srsd"), panels, strict=True):
        problem = load_problem(name)
        columns = problem.at(np.random.default_rng(0).random((20_000, len(problem.ranges))))
        for variable in problem.inputs:
            upper.hist(columns[variable], 60, histtype="step", label=variable)
        lower.hist(_truth(problem, columns), 60, color="0.4")
        upper.set(title=name, xlabel="inputs [m/s]", ylabel="points")
        upper.legend()
        lower.set(xlabel="(u + v)/(1 + uv/c²) [m/s]", ylabel="points")
    caption = "Figure 1. One law under the samplings of AI Feynman (left) and SRSD (right)."
    return Picture("figure1", caption, png(figure))


def figure2() -> Picture:
    figure = canvas(10, 4)
    left, right = figure.subplots(1, 2)
    for process, title in _PROCESSES.items():
        left.semilogy(_DEGREES, _cross_section(process, s=1), label=title)
    for s in (1, 4, 7, 14):
        right.semilogy(_DEGREES, _cross_section("bhabha", s), label=f"s = {s} GeV²")
    for axes, title in ((left, "s = 1 GeV²"), (right, "Bhabha")):
        axes.set(title=title, xlabel="θ [deg]", ylabel="dσ/dΩ [GeV⁻²]")
        axes.legend(loc="upper center")
        for edge in (10, 170):
            axes.axvline(edge, color="black", linestyle="--", linewidth=0.8)
    caption = "Figure 2. The four cross sections. Dashed lines bound the angles that are sampled."
    return Picture("figure2", caption, png(figure))


def _cross_section(process: str, s: float) -> Array:
    columns = {"E": np.full_like(_DEGREES, np.sqrt(s)), "theta": np.radians(_DEGREES)}
    return _truth(load_problem(f"{process}_theta"), columns)


def _truth(problem: Problem, columns: dict[str, Array]) -> Array:
    assert problem.truth
    return evaluate(problem.truth, columns)
