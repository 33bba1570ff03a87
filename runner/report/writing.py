"""The report's folder: one self-contained page, and its tables and figures as files."""

import base64
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from runner.errors import InputError, StoreError
from runner.judge.typeset import mathml
from runner.publishing import read_record
from runner.report import formats, paper, tables
from runner.report.figures import pareto_picture, study_figures
from runner.report.formats import Count, Formula
from runner.report.paper_figures import figure1, figure2
from runner.report.pictures import Picture
from runner.report.results import comparable, results_table
from runner.tracking import Store

_SETTINGS_PLOTTED = 4
_PROBLEMS_PLOTTED = 40


def write_report(store: Store, experiment: str | None, folder: Path) -> Path:
    """Returns the page's path."""
    everything = results_table(store, experiment)
    if everything.empty:
        raise InputError(f"{store.name} has no runs to report")
    runs = comparable(everything)
    judged = runs[runs["recovered"].notna()]
    like_the_paper = list(paper.table3(runs))
    leading = [tables.rates(judged), tables.grid(judged), *like_the_paper] if len(judged) else []
    trailing = [tables.formulas(runs), *([paper.audit()] if like_the_paper else [])]
    figures = list(study_figures(runs, partial(read_record, store)))
    papers_figures = [figure1(), figure2()]

    files: dict[str, str | bytes] = {f"{p.name}.png": p.png for p in figures + papers_figures}
    for table in leading + trailing:
        files[f"{table.name}.md"] = formats.markdown(table)
        files[f"{table.name}.tex"] = formats.latex(table)
        files[f"{table.name}.csv"] = formats.csv_text(table.header, table.rows)
    inputs = "".join(f"\\input{{{table.name}}}\n" for table in leading + trailing)
    files["tables.tex"] = (
        f"{formats.LATEX_PREAMBLE}\\begin{{document}}\n{inputs}\\end{{document}}\n"
    )
    files["runs.csv"] = _runs_csv(everything)
    files["index.html"] = _template().render(
        title=experiment or "all experiments",
        runs=len(runs),
        versions=runs.loc[runs["status"] == "ok", ["backend", "engine_version"]]
        .dropna()
        .drop_duplicates()
        .values,
        leading=leading,
        figures=figures,
        trailing=trailing,
        fits=list(_fits(runs, store)),
        papers_figures=papers_figures,
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / "index.html"


def _runs_csv(runs: pd.DataFrame) -> str:
    def cell(column: object, value: Any) -> object:
        return Formula(value, "") if column in ("expression", "tidy", "truth") else value

    rows = runs.astype(object).where(runs.notna(), "").to_dict("records")
    return formats.csv_text(runs.columns.tolist(), [list(map(cell, r, r.values())) for r in rows])


def _fits(runs: pd.DataFrame, store: Store) -> Iterator[tuple[str, str, list[Picture]]]:
    """For each problem: its truth as LaTeX, its Pareto fronts and the plots of its shown runs."""
    for (case,), of_case in list(tables.groups(runs[runs["tidy"].notna()], "case"))[
        :_PROBLEMS_PLOTTED
    ]:
        pictures, fronts = [], {}
        for (label,), group in list(tables.groups(of_case, "label"))[:_SETTINGS_PLOTTED]:
            run = tables.shown_run(group)
            with suppress(StoreError):  # a store may have been moved without its artifacts
                caption = f"{label}, seed {run['seed']}"
                pictures.append(Picture("fit", caption, store.read_file(run["run_id"], "fit.png")))
                fronts[label] = pd.read_csv(io.BytesIO(store.read_file(run["run_id"], "front.csv")))
        truth = of_case.iloc[0].fillna("").get("truth_latex", "")
        yield case, truth, [pareto_picture(case, fronts), *pictures] if fronts else []


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    environment.filters["mathml"] = lambda latex: Markup(mathml(latex))
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.tests["formula"] = lambda cell: isinstance(cell, Formula)
    environment.tests["count"] = lambda cell: isinstance(cell, Count)
    return environment.get_template("page.html")
