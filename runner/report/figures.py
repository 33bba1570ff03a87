"""Figures from the table of runs. Each is drawn if the runs vary what it shows."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from runner.expressions import Array, evaluate
from runner.problems.sampling import ANGLE
from runner.problems.units import radians_in
from runner.record import Record
from runner.report.pictures import Picture, canvas, literal, png
from runner.report.tables import groups, wilson

_MOST_LINES = 24
_RUNS_PER_CURVE = 24


def study_figures(runs: pd.DataFrame, read: Callable[[str], Record]) -> Iterator[Picture]:
    runs = runs[runs["recovered"].notna() & (runs["status"] != "unavailable")]
    if runs.empty:
        return
    one_suite = runs["suite"].nunique() == 1
    runs = runs.assign(series=runs["label"] if one_suite else runs["label"] + ", " + runs["suite"])
    if runs["series"].nunique() <= _MOST_LINES:
        yield _leaderboard(runs)
    if runs["noise"].nunique() > 1:
        yield _noise(runs)
    if runs["sampling.window"].nunique() > 1:
        yield _truncation(runs[runs["sampling.window"].notna()], read)
    forms = runs.groupby("title")["inputs"].nunique()
    if len(recast := runs[runs["title"].isin(forms.index[forms > 1])]):
        yield _representation(recast)


def _bars(axes: Axes, bars: dict[str, pd.DataFrame]) -> None:
    """Rates of `exact` with their intervals, and of `form` behind them."""
    for place, runs in enumerate(bars.values()):
        rate, (low, high) = runs["recovered"].mean(), wilson(runs["recovered"].sum(), len(runs))
        axes.barh(
            place, runs["verdict"].isin(["exact", "form"]).mean(), color="#cfe3f3", label="or form"
        )
        axes.barh(place, rate, color="#3b86c4", label="exact")
        axes.plot([low, high], [place, place], color="black", linewidth=1)
    axes.set_yticks(range(len(bars)), [literal(name) for name in bars], fontsize=8)
    axes.set(
        xlim=(0, 1),
        ylim=(max(len(bars), 3) - 0.4, -0.6),
        xlabel="runs exact (dark, with 95% interval) or form (light)",
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _style(index: int) -> dict[str, Any]:
    return {"color": f"C{index % 10}", "linestyle": ("-", "--", ":")[index // 10 % 3]}


def _leaderboard(runs: pd.DataFrame) -> Picture:
    series = dict(
        sorted(
            ((name, group) for (name,), group in groups(runs, "series")),
            key=lambda pair: -pair[1]["recovered"].mean(),
        )
    )
    figure = canvas(12, max(3.5, 1.2 + 0.27 * len(series)))
    left, right = figure.subplots(1, 2)
    _bars(left, series)
    end = max(runs["fit_seconds"].max() * 1.1, 1)
    for index, group in enumerate(series.values()):
        times = np.sort(group.loc[group["recovered"] == 1, "fit_seconds"].to_numpy())
        shares = np.arange(len(times) + 1) / len(group)
        right.step([0, *times, end], [*shares, shares[-1]], where="post", **_style(index))
        left.get_yticklabels()[index].set_color(_style(index)["color"])
    right.set(
        xlabel="seconds of fitting",
        ylabel="runs recovered by then",
        ylim=(-0.02, 1.02),
        xlim=(0, end),
    )
    right.yaxis.set_major_formatter(PercentFormatter(1))
    return Picture(
        "leaderboard", "Recovery, and time to recovery, in the colours of the labels.", png(figure)
    )


def _noise(runs: pd.DataFrame) -> Picture:
    figure = canvas(10, 4)
    panels = figure.subplots(1, 2, sharey=True)
    levels = sorted(runs["noise"].unique())
    runs = runs.assign(series=runs["series"].map(lambda name: re.sub(r" noise=[^\s,]+", "", name)))
    for index, ((name,), series) in enumerate(groups(runs, "series")):
        for axes, verdicts in zip(panels, (["exact"], ["exact", "form"]), strict=True):
            hits = series["verdict"].isin(verdicts).groupby(series["noise"]).agg(["sum", "size"])
            rate = hits["sum"] / hits["size"]
            ends = np.array([wilson(*pair) for pair in hits.to_numpy()]).T
            places = np.searchsorted(levels, hits.index) + 0.04 * index
            axes.errorbar(
                places,
                rate,
                np.abs(ends - rate.to_numpy()),
                marker="o",
                elinewidth=0.6,
                label=literal(name),
                **_style(index),
            )
            axes.set(title=" or ".join(verdicts), xlabel="relative noise", ylim=(-0.03, 1.03))
            axes.set_xticks(range(len(levels)), [f"{100 * level:g}%" for level in levels])
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[0].legend(fontsize=8)
    return Picture("noise", "Recovery against noise, with 95% intervals.", png(figure))


def _truncation(runs: pd.DataFrame, read: Callable[[str], Record]) -> Picture:
    series = {name: group for (name,), group in groups(runs, "series")}
    series = dict(list(series.items())[:_MOST_LINES])
    figure = canvas(12, max(4, 1.2 + 0.4 * len(series)))
    left, right = figure.subplots(1, 2)
    _bars(left, series)
    degrees = np.linspace(10, 170, 161)
    shares = np.full((len(series), len(degrees)), np.nan)
    for place, group in enumerate(series.values()):
        answered = group[group["tidy"].notna()].sort_values("seed")[:_RUNS_PER_CURVE]
        if len(answered):
            shares[place] = np.mean(
                [_holds(read(run), degrees) for run in answered["run_id"]], axis=0
            )
        right.plot(json.loads(group["sampling.window"].iloc[0]), [place] * 2, "|-", color="#d55e00")
    image = right.imshow(
        shares, "Blues", aspect="auto", vmin=0, vmax=1, extent=(10, 170, len(series) - 0.5, -0.5)
    )
    image.set_interpolation("nearest")
    right.set(xlabel="θ [deg]; the line marks the training window", yticks=[])
    figure.colorbar(image, label="runs within 10% of the truth", format=PercentFormatter(1))
    return Picture(
        "truncation",
        "Recovery from a window of angles, and how far each formula holds.",
        png(figure),
    )


def _holds(record: Record, degrees: Array) -> Array:
    """At which angles the formula is within 10%, with all else in the middle of its range."""
    problem = record.problem
    middle = problem.at(np.full((len(degrees), len(problem.ranges)), 0.5))
    columns = problem.complete(
        middle | {ANGLE: np.radians(degrees) / (radians_in(problem.unit(ANGLE)) or 1)}
    )
    assert problem.truth
    truth = evaluate(problem.truth, columns)
    close: Array = np.abs(
        evaluate(problem.parse(str(record.fit.expression)), columns) - truth
    ) <= 0.1 * np.abs(truth)
    return close


def _representation(runs: pd.DataFrame) -> Picture:
    bars = {
        f"{name}: ({inputs})": group for (name, inputs), group in runs.groupby(["series", "inputs"])
    }
    figure = canvas(9, 1.2 + 0.25 * min(len(bars), 80))
    _bars(figure.subplots(), dict(list(bars.items())[:80]))
    return Picture("representation", "The same laws in each set of inputs.", png(figure))


def pareto_picture(name: str, fronts: dict[str, pd.DataFrame]) -> Picture:
    figure = canvas(5.2, 3.93)
    axes = figure.subplots()
    for index, (label, members) in enumerate(fronts.items()):
        members = members[np.isfinite(members["train_mse"])]
        errors = members["train_mse"].clip(1e-40, 1e40)
        axes.step(
            members["nodes"],
            errors.cummin(),
            where="post",
            label=literal(label),
            linewidth=1,
            **_style(index),
        )
        chosen = members["chosen"].to_numpy()
        axes.plot(members["nodes"][chosen], errors[chosen], "o", color=_style(index)["color"])
    axes.set(xlabel="nodes", ylabel="training MSE", yscale="log")
    axes.legend(fontsize=7)
    return Picture("pareto", f"{name}: Pareto fronts; a dot marks the formula chosen.", png(figure))
