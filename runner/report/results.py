"""The tidy table: one row for each stored run."""

import re

import pandas as pd

from runner.publishing import read_record
from runner.report.labels import setting_labels
from runner.tracking import TOO_LONG, Store

_FIRST = [
    *("backend", "problem", "protocol", "sampling", "seed", "noise", "budget"),
    *("status", "verdict", "recovered", "expression", "tidy", "mse", "fit_seconds"),
]
_OPTIONAL = [
    *("suite", "title", "latex", "reason", "message", "installed_version"),
    *("engine_version", "train_mse", "dimensions", "inputs"),
    *("dimensions_ok", "front_recovered", "recovered_up_to_constant", "tree_distance"),
    *("test_chi2_per_dof", "sampling.window", "sampling.points", "sampling.energy"),
]


def results_table(store: Store, experiment: str | None) -> pd.DataFrame:
    rows = [row for row in store.rows(experiment) if row.pop("complete")]
    for row in rows:
        if row.get("expression") == TOO_LONG:
            row["expression"] = read_record(store, row["run_id"]).fit.expression
    table = pd.DataFrame(rows[::-1])
    table = table.reindex(columns=[*_FIRST, *sorted(set(table.columns) - set(_FIRST))])
    return table.astype({"seed": int, "noise": float, "budget": float})


def comparable(table: pd.DataFrame) -> pd.DataFrame:
    """The latest run of each job, with a `label` and a `case` that only like runs share."""
    table = table.drop_duplicates("key", keep="last")
    table = table.reindex(columns=table.columns.union(_OPTIONAL, sort=False))
    # An engine that was missing once, and ran later, has another version and so another key.
    missing = table["status"] == "unavailable"
    job = [table[column] for column in ("setting", "problem_digest", "seed")]
    table = table[~missing | missing.groupby(job).transform("all")].copy()

    settings = table.drop_duplicates("setting").iterrows()
    labels = setting_labels({str(k): v for k, v in row.dropna().items()} for _, row in settings)
    label, version = table["setting"].map(labels), table["installed_version"].map(str)
    several = version.groupby(table["setting"]).transform("nunique") > 1
    table["label"] = label.mask(several, label + " (" + version + ")")
    digest = table["problem_digest"]
    several = digest.groupby([table["label"], table["problem"]]).transform("nunique") > 1
    table["case"] = table["problem"].mask(several, table["problem"] + " #" + digest.str[:6])
    table["suite"] = table["suite"].astype(object).fillna("own")
    return table.sort_values(
        ["suite", "case", "label", "seed"], key=lambda column: column.map(_naturally)
    )


def _naturally(value: object) -> str:
    """Sorts points=30 before points=100."""
    return re.sub(r"(?<![.\d])\d+", lambda digits: digits[0].zfill(12), str(value))
