"""A table as it was read, before any column has a role."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from runner.errors import InputError
from runner.expressions import Array
from runner.problems.units import is_unit

MAX_ROWS = 5_000_000
MAX_COLUMNS = 200

_MISSING = frozenset(["", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"])
_BRACKETED = re.compile(r"(.*?)\s*\[([^\[\]]*)\](.*)", re.DOTALL)
_PARENTHESISED = re.compile(r"(.*\S)\s+\(([^()]+)\)()")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True)
class Column:
    header: str
    cells: Sequence[str] | Array

    @property
    def label(self) -> str:
        """The header without its unit."""
        parts = self._parts
        return " ".join((parts[1] + parts[3] if parts else self.header).split())

    @property
    def unit(self) -> str | None:
        return self._parts[2].strip() if self._parts else None

    @cached_property
    def _parts(self) -> re.Match[str] | None:
        """Round brackets may hold anything, so they count only around a unit."""
        parts = _PARENTHESISED.fullmatch(self.header)
        return _BRACKETED.fullmatch(self.header) or (parts if parts and is_unit(parts[2]) else None)


@dataclass(frozen=True)
class Sheet:
    source: str
    columns: list[Column]
    # Where each row stands in the source, and what such a place is called.
    rows: Sequence[int] | Array
    row_word: str = "line"
    # Set where the format itself says which column is the target.
    target: Column | None = None
    about: str = ""
    comma_is_decimal: bool = False
    notes: list[str] = field(default_factory=list)

    def place(self, row: int, column: Column) -> str:
        return f"{self.source}, {self.row_word} {self.rows[row]}, column {column.header!r}"

    def numbers(self, column: Column, percent_of: Array | None = None) -> Array:
        """The column as floats, NaN where a value is missing."""
        try:
            values = np.array(column.cells, dtype=float)
            dots_are_doubtful = self.comma_is_decimal and bool(np.any(values % 1 > 0))
        except (ValueError, TypeError):
            dots_are_doubtful = True
        if dots_are_doubtful:
            values = self._read_each(column, percent_of)
        if len(infinite := np.flatnonzero(np.isinf(values))):
            cell = column.cells[infinite[0]]
            raise InputError(
                f"{self.place(infinite[0], column)}: {cell} is past the range of a float"
            )
        return values

    def _read_each(self, column: Column, percent_of: Array | None) -> Array:
        cells = [str(cell).strip().replace("−", "-") for cell in column.cells]
        with_commas = [cell for cell in cells if "," in cell]
        if (
            with_commas
            and not self.comma_is_decimal
            and all(map(_THOUSANDS.fullmatch, with_commas))
        ):
            raise InputError(
                f"{self.place(cells.index(with_commas[0]), column)}: the comma in {with_commas[0]} "
                "may mark decimals or thousands; save the numbers with a decimal point only"
            )
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            if (
                self.comma_is_decimal
                and _THOUSANDS.fullmatch(cell.replace(".", ","))
                and "." in cell
            ):
                raise InputError(
                    f"{self.place(row, column)}: the point in {cell} may mark thousands, "
                    "as other numbers have decimal commas; save the numbers without it"
                )
            try:
                if cell.lower() in _MISSING:
                    values[row] = np.nan
                elif percent_of is not None and cell.endswith("%"):
                    values[row] = float(cell[:-1].replace(",", ".")) / 100 * percent_of[row]
                else:
                    values[row] = float(cell.replace(",", "."))
            except ValueError:
                raise InputError(
                    f"{self.place(row, column)}: {cell[:40]!r} is not a number"
                ) from None
        return values


def check_size(source: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(f"{source} has more than {MAX_ROWS:,} rows or {MAX_COLUMNS} columns")
