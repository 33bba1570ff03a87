"""One run's formula against the truth, or against measured points with their pulls."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from runner.expressions import Array, Expr, evaluate
from runner.problems.problem import Problem
from runner.problems.sampling import Points
from runner.record import Record
from runner.report.pictures import png

COLOURS = {"extrapolation": "#e69f00", "test": "#56b4e9", "train": "#003f7f"}
_MOST_POINTS = 1000
_LARGEST = 1e150


def fit_png(record: Record, formula: Expr) -> bytes:
    problem = record.problem
    parts = {
        part: points[:: 1 + len(points) // _MOST_POINTS]
        for part in COLOURS
        if len(points := getattr(record.dataset, part))
    }
    predicted = {
        part: _plottable(evaluate(formula, p.columns(problem.inputs))) for part, p in parts.items()
    }
    figure = Figure(figsize=(6.4, 4.8), dpi=90)
    if problem.hull is None:
        axes = figure.add_axes((0.14, 0.11, 0.83, 0.86))
        _against_truth(axes, problem, parts, predicted)
    else:
        axes = figure.add_axes((0.14, 0.36, 0.83, 0.61))
        lower = figure.add_axes((0.14, 0.11, 0.83, 0.22), sharex=axes)
        _against_data(axes, lower, problem, formula, parts, predicted)
    axes.legend(loc="upper left" if problem.hull is None else "best", framealpha=0.7)
    return png(figure)


def _plottable(values: Array) -> Array:
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def _spans_decades(values: Array) -> bool:
    return bool(values.min() > 0 and values.max() > 100 * values.min())


def _against_truth(
    axes: Axes, problem: Problem, parts: dict[str, Points], predicted: dict[str, Array]
) -> None:
    truth = {
        part: evaluate(problem.truth, p.columns(problem.inputs))
        for part, p in parts.items()
        if problem.truth
    }
    everything = np.hstack(list(truth.values()))
    logarithmic = _spans_decades(everything)
    # Logarithms on linear axes, because Matplotlib's own log ticks take longer than a quick fit.
    with np.errstate(all="ignore"):
        shown = np.log10 if logarithmic else np.asarray
        low, high = shown([everything.min(), everything.max()])
        margin = (high - low) / 4 or 1
        for part, colour in reversed(COLOURS.items()):
            if part not in parts:
                continue
            heights = shown(predicted[part])
            hidden = np.sum(~((heights > low - margin) & (heights < high + margin)))
            label = f"{part} ({hidden} of {len(heights)} off the plot)" if hidden else part
            order = list(COLOURS).index(part) + 2
            axes.plot(
                shown(truth[part]),
                heights,
                ".",
                color=colour,
                markersize=4,
                label=label,
                zorder=order,
            )
    axes.plot([low, high], [low, high], color="0.4", linewidth=0.8, zorder=1)
    label = problem.label(problem.target)
    axes.set(xlabel=f"true {label}", ylabel=f"fitted {label}", ylim=(low - margin, high + margin))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, integer=logarithmic))
        axis.set_major_formatter(
            FuncFormatter(lambda value, _: f"1e{value:.0f}" if logarithmic else f"{value:.3g}")
        )


def _against_data(
    axes: Axes,
    lower: Axes,
    problem: Problem,
    formula: Expr,
    parts: dict[str, Points],
    predicted: dict[str, Array],
) -> None:
    """Along the input if only one varies, and otherwise along the formula's value."""
    varying = [name for name, span in problem.ranges.items() if not span.fixed]
    for part, points in parts.items():
        along = points.columns(problem.inputs)[varying[0]] if len(varying) == 1 else predicted[part]
        style: dict[str, Any] = {"color": COLOURS[part], "markersize": 4, "linewidth": 1}
        axes.errorbar(
            along,
            points.y,
            points.errors,
            fmt="o",
            label={"train": "fitted", "test": "held out"}[part],
            **style,
        )
        residuals = points.y - predicted[part]
        lower.plot(
            along, residuals if points.errors is None else residuals / points.errors, "o", **style
        )
    y = np.hstack([points.y for points in parts.values()])
    if len(varying) == 1:
        line = problem.at(np.tile(np.linspace(0, 1, 400)[:, None], len(problem.ranges)))
        for curve, label, dashes in ((formula, "formula", "-"), (problem.truth, "truth", "--")):
            if curve:
                heights = _plottable(evaluate(curve, line))
                axes.plot(
                    line[varying[0]],
                    heights,
                    dashes,
                    color="#d55e00" if dashes == "-" else "0.3",
                    label=label,
                    scaley=False,
                )
    else:
        axes.plot([y.min(), y.max()], [y.min(), y.max()], color="#d55e00", label="formula")
    if _spans_decades(y):
        axes.set(
            yscale="log",
            xscale="linear" if len(varying) == 1 else "log",
            ylim=(y.min() / 2, y.max() * 2),
        )
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        bars = max(
            0 if points.errors is None else np.median(points.errors) for points in parts.values()
        )
        axes.set_ylim(y.min() - np.ptp(y) / 8 - bars, y.max() + np.ptp(y) / 8 + bars)
    axes.tick_params(labelbottom=False)
    axes.set_ylabel(problem.label(problem.target))
    lower.axhline(0, color="0.4", linewidth=0.8)
    lower.set_ylabel("residual" if parts["train"].errors is None else "pull")
    lower.set_xlabel(problem.label(varying[0]) if len(varying) == 1 else "the formula's value")
