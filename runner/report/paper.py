"""The paper's Table 3 beside our runs, and an audit of the formulas that it prints."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import pandas as pd

from runner.expressions import evaluate
from runner.files import convert, read_config
from runner.folders import STUDIES
from runner.judge.measures import errors
from runner.judge.verdict import Verdict, assess
from runner.problems.catalogue import load_problem
from runner.problems.sampling import Sampling, as_sampled, draw
from runner.report.formats import Cell, Count, Formula, Table
from runner.report.tables import figure, formula, groups, recoveries, shown_run


@dataclass(frozen=True)
class PrintedRow:
    problem: str
    engine: str
    mse: str
    expression: str
    recovered: str
    # Known only for the rows whose errors give it away.
    sampling: str


@cache
def printed_rows() -> list[PrintedRow]:
    with (STUDIES / "paper_table3.csv").open(newline="") as file:
        return [PrintedRow(**row) for row in csv.DictReader(file)]


def rejudged(row: PrintedRow) -> tuple[Verdict, float]:
    """Our verdict on a printed formula, and its MSE on the training points of its sampling."""
    sampling = convert(read_config("sampling", row.sampling or "default"), Sampling, "sampling")
    problem = as_sampled(load_problem(row.problem), sampling)
    verdict, train = assess(problem, row.expression), draw(problem, sampling, seed=0, noise=0).train
    return verdict, errors(evaluate(verdict.formula, train.columns(problem.inputs)), train)["mse"]


def audit() -> Table:
    rows: list[list[Cell]] = []
    for row in printed_rows():
        verdict, mse = rejudged(row)
        rows.append(
            [
                *(
                    row.problem,
                    row.engine,
                    Formula(row.expression, verdict.tidy.latex),
                    row.recovered,
                ),
                f"{'Y' if verdict.recovered else 'N'} ({verdict.status}): {verdict.reason}",
                *(verdict.dimension_fault or "consistent", figure(float(row.mse)), figure(mse)),
                row.sampling or "default",
            ]
        )
    header = [
        "problem",
        "engine",
        "printed formula",
        "paper's R",
        "our R",
        "dimensions",
        "paper's MSE",
        "our MSE",
        "sampling",
    ]
    note = (
        "The paper states no sampling. That of its PySR rows can be inferred (sampling=paper). "
        "That of its NeSymReS rows cannot, so their errors on our points need not agree."
    )
    return Table("audit", "The paper's printed formulas, judged again", note, header, rows)


def table3(runs: pd.DataFrame) -> Iterator[Table]:
    """One table for each sampling under which the paper's problems were run as in the paper."""
    printed = {(row.problem, row.engine): row for row in printed_rows()}
    order = {problem: place for place, (problem, _) in enumerate(printed)}
    runs = runs[runs["problem"].isin(order) & (runs["protocol"] == "raw") & (runs["noise"] == 0)]
    runs = runs[runs["suite"] == "paper"].sort_values(
        "problem", key=lambda names: names.map(order), kind="stable"
    )
    for (sampling,), sampled in groups(runs, "sampling"):
        rows: list[list[Cell]] = []
        for (case, label), group in groups(sampled, "case", "label"):
            run, count = shown_run(group), recoveries(group)
            ours = ("Y" if 2 * count.hits > count.runs else "N") if isinstance(count, Count) else ""
            row = printed.get((run["problem"], run["backend"]))
            first = label == sampled.loc[sampled["case"] == case, "label"].iloc[0]
            rows.append(
                [
                    *((f"({run['inputs']})", case) if first else ("", "")),
                    label.replace(f" sampling={sampling}", ""),
                    *(figure(run["train_mse"]), formula(run), ours, count),
                    *((figure(float(row.mse)), row.recovered) if row else ("", "")),
                    ("yes" if ours == row.recovered else "no") if row and ours else "",
                ]
            )
        compared = [row[-1] for row in rows if row[-1]]
        note = (
            f"R agrees with the paper in {compared.count('yes')} of the {len(compared)} rows "
            "that can be compared. R is Y if most seeds recover the law. "
            "The expression and its training MSE are the lowest seed's."
        )
        header = [
            "input",
            "output",
            "engine",
            "MSE",
            "expression",
            "R",
            "recovered",
            "paper's MSE",
            "paper's R",
            "agree",
        ]
        yield Table(
            f"table3_{re.sub(r'[^A-Za-z0-9]', '_', sampling)}",
            f"Table 3, sampling={sampling}",
            note,
            header,
            rows,
        )
