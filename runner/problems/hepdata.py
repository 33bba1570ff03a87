"""HEPData's CSV and YAML exports, as one sheet for each dependent variable."""

import re
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from msgspec import Struct

from runner.errors import InputError
from runner.files import convert
from runner.problems.delimited import Line, read_delimited
from runner.problems.sheets import Column, Sheet

_Cell = float | str | None
_EDGE = re.compile(r"(.*) (LOW|HIGH)", re.IGNORECASE)
_ERROR = re.compile(r".* [+-]")
_METADATA = re.compile(r"(table_doi|name|description|data_file|keyword \w+):", re.IGNORECASE)


class _Sides(Struct):
    plus: _Cell
    minus: _Cell


class _Error(Struct):
    symerror: _Cell = None
    asymerror: _Sides | None = None
    label: _Cell = None


class _Value(Struct):
    value: _Cell = None
    low: _Cell = None
    high: _Cell = None
    errors: tuple[_Error, ...] = ()


class _Label(Struct):
    name: _Cell
    units: _Cell = None
    value: _Cell = None


class _Variable(Struct):
    header: _Label
    values: list[_Value]
    qualifiers: tuple[_Label, ...] = ()


class _Table(Struct):
    independent_variables: list[_Variable]
    dependent_variables: list[_Variable]


def is_note(line: Line) -> bool:
    return line[1].lstrip('"').startswith("#:")


def read_csv(source: str, lines: list[Line]) -> list[Sheet]:
    sheets, about = [], ""
    for are_notes, group in groupby((line for line in lines if line[1].strip(" \t,;")), is_note):
        block = list(group)
        if are_notes:
            notes = [text.lstrip('"#: ') for _, text in block]
            about = "; ".join(
                re.sub("[,;\t]+", " ", n).strip() for n in notes if not _METADATA.match(n)
            )
            continue
        sheet = read_delimited(source, block)
        target = [column for column in sheet.columns if not _ERROR.fullmatch(column.header)][-1]
        sheets.append(_with_bin_centres(replace(sheet, target=target, about=about)))
    return sheets


def read_yaml_table(source: str, fields: dict[str, Any]) -> list[Sheet]:
    table = convert(fields, _Table, f"{source} is no HEPData table")
    variables = [*table.independent_variables, *table.dependent_variables]
    if len(lengths := {len(variable.values) for variable in variables}) != 1:
        raise InputError(
            f"{source}: its variables must have equally many values, not {sorted(lengths)}"
        )
    inputs = [
        _column(variable, part)
        for variable in table.independent_variables
        for part in ("value", "low", "high")
        if part == "value" or any(getattr(value, part) is not None for value in variable.values)
    ]
    sheets = []
    for variable in table.dependent_variables:
        target = _column(variable, "value")
        about = "; ".join(
            f"{q.name} {q.value} {q.units or ''}".strip() for q in variable.qualifiers
        )
        rows = range(1, len(variable.values) + 1)
        sheet = Sheet(source, [*inputs, target, *_errors(variable)], rows, "value", target, about)
        sheets.append(_with_bin_centres(sheet))
    return sheets


def _text(cell: _Cell) -> str:
    return "" if cell is None else str(cell)


def _column(variable: _Variable, part: str) -> Column:
    unit = f" [{variable.header.units}]" if variable.header.units else ""
    edge = "" if part == "value" else f" {part.upper()}"
    cells = [_text(getattr(value, part)) for value in variable.values]
    return Column(f"{variable.header.name}{unit}{edge}", cells)


def _errors(variable: _Variable) -> list[Column]:
    """Two columns for each source of error, as in the CSV export."""
    cells: dict[str, list[str]] = {}
    for row, value in enumerate(variable.values):
        for position, error in enumerate(value.errors, start=1):
            sides = error.asymerror or _Sides(error.symerror, error.symerror)
            for sign, cell in (("+", sides.plus), ("-", sides.minus)):
                column = cells.setdefault(f"error {position} {sign}", [""] * len(variable.values))
                column[row] = _text(cell)
    return [Column(header, column) for header, column in cells.items()]


def _with_bin_centres(sheet: Sheet) -> Sheet:
    """A bin stands as its stated value, or else as the middle of its edges."""
    edges: dict[str, list[Column]] = {}
    for column in sheet.columns:
        if edge := _EDGE.fullmatch(column.header):
            edges.setdefault(edge[1], []).append(column)
    columns, notes = [], list(sheet.notes)
    for column in sheet.columns:
        if len(pair := edges.get(column.header, [])) == 2:
            values, middles = sheet.numbers(column), sum(map(sheet.numbers, pair)) / 2
            columns.append(Column(column.header, np.where(np.isnan(values), middles, values)))
            notes.append(f"{column.label} is binned; formulas are taken at the bins' centres")
        elif not _EDGE.fullmatch(column.header):
            columns.append(column)
    return replace(sheet, columns=columns, notes=notes)
