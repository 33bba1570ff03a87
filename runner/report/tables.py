"""The report's general tables. Failures stay in every denominator."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from runner.report.formats import Cell, Count, Formula, Table

_Z = 1.959964


def wilson(hits: float, runs: int) -> tuple[float, float]:
    """The 95% interval of a rate (Wilson, 1927).

    >>> [round(end, 3) for end in wilson(8, 10)]
    [0.49, 0.943]
    """
    middle, spread = hits + _Z**2 / 2, _Z * math.sqrt(hits * (runs - hits) / runs + _Z**2 / 4)
    return max(0, (middle - spread) / (runs + _Z**2)), min(1, (middle + spread) / (runs + _Z**2))


def groups(runs: pd.DataFrame, *by: str) -> Iterator[tuple[Any, pd.DataFrame]]:
    yield from runs.groupby(list(by), sort=False)


def recoveries(runs: pd.DataFrame) -> Cell:
    if (runs["status"] == "unavailable").all():
        return "unavailable"
    return Count(int(runs["recovered"].sum()), len(runs)) if runs["recovered"].notna().any() else ""


def figure(value: float, digits: int = 3) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}g}"


def formula(run: pd.Series) -> Cell:
    return str(run["status"]) if pd.isna(run["tidy"]) else Formula(run["tidy"], run["latex"])


def shown_run(runs: pd.DataFrame) -> pd.Series:
    """The lowest seed that gave a formula: a run picked without looking at its result."""
    answered = runs[runs["tidy"].notna()]
    return (answered if len(answered) else runs).iloc[0]


def _share(flags: pd.Series) -> str:
    return f"{flags.sum():.0f} of {flags.count()}" if flags.count() else ""


def _outcomes(runs: pd.DataFrame) -> str:
    counts = runs["verdict"].where(runs["verdict"].notna(), runs["status"]).value_counts()
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.items())


def rates(runs: pd.DataFrame) -> Table:
    rows: list[list[Cell]] = []
    for (suite, label), group in groups(runs, "suite", "label"):
        count = recoveries(group)
        interval = ""
        if isinstance(count, Count):
            low, high = wilson(count.hits, count.runs)
            interval = f"{count.hits / count.runs:.0%} ({low:.0%}–{high:.0%})"
        answered = group[group["status"] == "ok"]
        rows.append(
            [
                *(suite, label, str(group["case"].nunique()), count, interval, _outcomes(group)),
                *(
                    _share(group[c])
                    for c in ("front_recovered", "recovered_up_to_constant", "dimensions_ok")
                ),
                figure(answered["fit_seconds"].median()),
                figure(answered.loc[answered["recovered"] == 1, "fit_seconds"].median()),
            ]
        )
    header = [
        *(
            "suite",
            "setting",
            "problems",
            "recovered",
            "rate (95% interval)",
            "outcomes",
            "on the front",
        ),
        *("SRBench rule", "dimensions hold", "median s", "median s to recover"),
    ]
    note = "Runs are pooled over seeds and over the problems of one suite, never over settings."
    if (runs["protocol"] == "physics").any():
        note += (
            " Where protocol=physics works in dimensionless groups it satisfies the dimension check"
            " by construction, so that column says nothing of its engine."
        )
    return Table("rates", "Recovery rates", note, header, rows)


def grid(runs: pd.DataFrame) -> Table:
    cases = list(runs["case"].unique())
    cells = {key: recoveries(group) for key, group in groups(runs, "label", "case")}
    rows = [
        [label, *(cells.get((label, case), "") for case in cases)]
        for label in runs["label"].unique()
    ]
    note = "Runs with the verdict exact, of all runs."
    return Table(
        "grid", "Recovery by problem", note, ["setting", *cases], rows, upright_header=True
    )


def formulas(runs: pd.DataFrame) -> Table:
    rows: list[list[Cell]] = []
    for (case, label), group in groups(runs, "case", "label"):
        run = shown_run(group)
        words = run.fillna("")
        verdict = f"{run['verdict']}: {run['reason']}" if words["verdict"] else words["message"]
        rows.append(
            [
                *(
                    case,
                    label,
                    recoveries(group),
                    str(run["seed"]),
                    formula(run),
                    verdict,
                    words["dimensions"],
                ),
                *(
                    figure(run[column])
                    for column in ("mse", "test_chi2_per_dof", "tree_distance", "fit_seconds")
                ),
            ]
        )
    header = [
        *("problem", "setting", "recovered", "seed", "formula", "verdict", "dimensions"),
        *("test MSE", "test χ²/dof", "tree distance", "s"),
    ]
    used = [index for index in range(len(header)) if any(row[index] != "" for row in rows)]
    note = "The lowest seed of each. Formulas are tidied for reading; verdicts are on the raw ones."
    return Table(
        "formulas",
        "Formulas",
        note,
        [header[i] for i in used],
        [[row[i] for i in used] for row in rows],
    )
