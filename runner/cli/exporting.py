"""The `export` command."""

import csv

import numpy as np

from runner.config import job_for, quoted
from runner.errors import InputError
from runner.files import YAML_SUFFIXES


def export_command(problem: str, out: str, overrides: list[str]) -> None:
    if out.lower().endswith(YAML_SUFFIXES):  # it might be the problem's own file
        raise InputError(f"export writes CSV, so --out cannot be {out}")
    job = job_for([f"problem={quoted(problem)}", *overrides])
    points, target = job.dataset().train, job.problem.target
    unit = job.problem.definition.target.unit
    header = [job.problem.label(name) for name in job.problem.inputs]
    header.append(target if unit is None else f"{target} [{unit or 1}]")
    with open(out, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(np.column_stack([points.X, points.y]).tolist())
    print(f"wrote {len(points)} points to {out}")
