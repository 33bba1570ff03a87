"""Which sheet is meant, and which of its columns are the target, its errors and the inputs."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import takewhile
from typing import Annotated

from msgspec import Meta, Struct

from runner.errors import InputError, unknown
from runner.problems.sheets import Column, Sheet

_ERROR_WORD = re.compile(
    r"(?:^|[\W_])(?:err|errors?|unc|uncert|uncertaint(?:y|ies)|stat|syst?)(?:[\W_\d]|$)|\s[+-]$|^(?:±|\+-|\+/-)"
)
_OTHERS_ERROR = re.compile(r"(?!stat|sys|tot|lumi|rel)[^_]+_(err|unc)\w*")
_TOTAL = re.compile(r"(?!.*(stat|sys))(\w+_)?tot(al)?(_\w+)?")
_Names = str | int | list[str | int] | None


class Reading(Struct, frozen=True):
    """How to read a table; conf/config.yaml describes each field."""

    target: str | int | None
    truth: str | float | None
    inputs: _Names
    errors: _Names
    units: dict[str, str | int] | None
    block: Annotated[int, Meta(ge=1)] | None
    holdout: Annotated[float, Meta(ge=0, le=0.9)]


@dataclass(frozen=True)
class Roles:
    sheet: Sheet
    inputs: list[Column]
    target: Column
    errors: list[Column]
    notes: list[str]


def usable_name(label: str) -> str:
    """A name that formulas can hold.

    >>> usable_name("D(SIG)/DOMEGA"), usable_name("2nd pass")
    ('D_SIG_DOMEGA', '_2nd_pass')
    """
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", label))
    name = "".join(letter for letter in "_".join(words) if f"_{letter}".isidentifier())
    return name if name.isidentifier() and name != "pi" else f"_{name}"


def matching(wanted: object, columns: list[Column]) -> list[Column]:
    """By header, label or usable name; in another letter case only if nothing matches as typed."""
    for fold in (str, str.casefold):
        if found := [
            column
            for column in columns
            if fold(str(wanted).strip())
            in map(fold, (column.header, column.label, usable_name(column.label)))
        ]:
            return found
    return []


def find(kind: str, wanted: object, sheet: Sheet) -> Column:
    found = matching(wanted, sheet.columns)
    if not found:
        raise unknown(f"{kind} column", str(wanted), [column.label for column in sheet.columns])
    if len(found) > 1:
        raise InputError(f"{sheet.source} has {len(found)} columns called {wanted!r}; rename them")
    return found[0]


def assign_roles(sheets: list[Sheet], reading: Reading) -> Roles:
    sheet = _choose_sheet(sheets, reading)
    target = _choose_target(sheet, reading)
    notes = [] if reading.target is not None else [f"the target is {target.label!r}"]
    named = {
        role: [find(role, name, sheet) for name in (names if isinstance(names, list) else [names])]
        for role, names in (("input", reading.inputs), ("error", reading.errors))
        if names is not None
    }
    taken = [target, *(column for columns in named.values() for column in columns)]
    if len(set(map(id, taken))) < len(taken):
        raise InputError("a column may be named only once among target, inputs and errors")
    free = [column for column in sheet.columns if id(column) not in map(id, taken)]
    others = [column for column in sheet.columns if column is not target and not _is_error(column)]
    # dV is an error only where the target's has such a name; else it may be a difference.
    short = any(column.label.lower() == f"d{target.label.lower()}" for column in free)
    bars = [c for c in free if _is_error(c) or _is_error_of(c, [target, *others], short)]
    errors = named.get("error")
    if errors is None:
        errors = _own_errors([b for b in bars if not _is_error_of(b, others, short)], target, sheet)
    inputs = named.get("input", [c for c in free if _is_quantity(c) and id(c) not in map(id, bars)])
    if not inputs:
        raise InputError(f"{sheet.source} has no column left to be an input")
    if unused := [
        c.header or "one without a name" for c in free if id(c) not in map(id, inputs + errors)
    ]:
        notes.append(f"columns not used: {', '.join(unused)}")
    return Roles(sheet, inputs, target, errors, notes)


def _is_quantity(column: Column) -> bool:
    """One without a header is a DataFrame's index, and one without a digit holds remarks."""
    return bool(column.label) and any(re.search(r"\d", str(cell)) for cell in column.cells)


def _is_error(column: Column) -> bool:
    return bool(_ERROR_WORD.search(column.label.lower()))


def _own_errors(bars: list[Column], target: Column, sheet: Sheet) -> list[Column]:
    """Of the error columns that no input claims, those that make up the target's error."""
    before = [id(column) for column in takewhile(lambda c: c is not target, sheet.columns)]
    any_named = any(_is_error_of(bar, [target], short=True) for bar in bars)
    for bar in [] if sheet.target else bars:
        foreign = any_named and _OTHERS_ERROR.fullmatch(usable_name(bar.label).lower())
        if (foreign or id(bar) in before) and not _is_error_of(bar, [target], short=True):
            raise InputError(
                f"{sheet.source}: {bar.header!r} may not be the error of {target.label!r}; "
                "name the target's error columns with errors=[...]"
            )
    # A total already holds its parts.
    totals = [bar for bar in bars if _TOTAL.fullmatch(usable_name(bar.label).lower())]
    return totals or bars


def _is_error_of(column: Column, owners: list[Column], short: bool) -> bool:
    """Whether the column is named as the error of one of these, as x_err, yerr and sigma_y are."""
    label = usable_name(column.label).lower()
    for owner in owners:
        name = re.escape(usable_name(owner.label).lower())
        forms = f"{name}_(err|unc|stat|sys|sigma|std|sd)\\w*|(err|error|unc|sigma)_{name}"
        if short or name in ("x", "y"):
            forms += f"|d{name}|{name}err\\w*"
        if re.fullmatch(forms, label):
            return True
    return False


def _choose_sheet(sheets: list[Sheet], reading: Reading) -> Sheet:
    if not sheets:
        raise InputError("the file holds no table")
    if reading.block is not None:
        if reading.block > len(sheets):
            raise InputError(
                f"there is no block {reading.block}; {sheets[0].source} has {len(sheets)}"
            )
        return sheets[reading.block - 1]
    targets = [sheet.target for sheet in sheets if sheet.target]
    wanted = matching(reading.target, targets) if reading.target is not None else []
    if len(sheets) == 1 or len(wanted) == 1:
        return next(s for s in sheets if len(sheets) == 1 or s.target is wanted[0])
    listed = [
        f"{number}: {sheet.target.label}" + f" ({sheet.about:.90})" * bool(sheet.about)
        for number, sheet in enumerate(sheets[:20], start=1)
        if sheet.target
    ]
    raise InputError(
        f"{sheets[0].source} has {len(sheets)} possible targets; choose one with block=N. "
        + " | ".join(listed)
    )


def _choose_target(sheet: Sheet, reading: Reading) -> Column:
    if reading.target is not None:
        return find("target", reading.target, sheet)
    possible = [
        column for column in sheet.columns if _is_quantity(column) and not _is_error(column)
    ]
    # PMLB calls it "target".
    if target := sheet.target or next(iter(matching("target", possible)), None):
        return target
    if len(possible) == 2:
        return possible[-1]
    labels = ", ".join(column.label for column in possible)
    raise InputError(
        f"{sheet.source} has several possible targets ({labels}); choose with target=NAME"
    )
