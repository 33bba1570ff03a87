"""A user's table as a problem with points."""

import re
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from runner.errors import InputError
from runner.expressions import Array, evaluate
from runner.problems.catalogue import check_angles
from runner.problems.problem import Definition, Output, Problem, Variable
from runner.problems.roles import Reading, Roles, assign_roles, find, usable_name
from runner.problems.sampling import Dataset, Points
from runner.problems.sheets import Column, Sheet
from runner.problems.units import dimension, is_electronvolts, respelt

MIN_ROWS = 5
_HULL_ROWS = 2000
_SIDE = re.compile(
    r"(.*?)[\s_]*(\+|-|plus|minus|up|down|hi|lo|high|low|upper|lower)", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Measurements:
    problem: Problem
    points: Points
    holdout: float
    notes: list[str]

    def split(self, seed: int) -> Dataset:
        order = np.random.default_rng(seed).permutation(len(self.points))
        held = min(round(self.holdout * len(order)), len(order) - 3)
        test, train = np.sort(order[:held]), np.sort(order[held:])
        return Dataset(self.points[train], self.points[test], self.points[:0])


def measurements(name: str, sheets: list[Sheet], reading: Reading) -> Measurements:
    roles = assign_roles(sheets, reading)
    notes = [*roles.sheet.notes, *roles.notes]
    columns = [*roles.inputs, roles.target]
    points = _points(roles, notes)
    *inputs, target = _names(columns, notes)
    *input_units, target_unit = units = _units(roles.sheet, columns, reading, notes)
    variables = _variables(inputs, input_units, points.X)
    if all(variable.range is None for variable in variables.values()):
        raise InputError(f"{roles.sheet.source}: no input varies, so there is nothing to fit")
    definition = Definition(
        variables=variables,
        formula=None if reading.truth is None else _in_case_of(inputs, str(reading.truth)),
        target=Output(target, target_unit),
        natural_units=any(is_electronvolts(unit) for unit in units if unit),
        title=roles.sheet.about,
    )
    problem = Problem(name, definition, _hull(Problem(name, definition), points))
    if problem.truth is not None:
        check_angles(problem.truth, problem)
        values = evaluate(problem.truth, points.columns(inputs))
        if len(broken := np.flatnonzero(~np.isfinite(values))):
            place = ", ".join(
                f"{n} = {v:g}" for n, v in zip(inputs, points.X[broken[0]], strict=True)
            )
            raise InputError(f"the truth is not finite and real at {place}")
    return Measurements(problem, points, reading.holdout, notes)


def _points(roles: Roles, notes: list[str]) -> Points:
    sheet = roles.sheet

    def places(rows: Array) -> str:
        listed = ", ".join(str(sheet.rows[row]) for row in rows[:10])
        return f"{sheet.row_word} {listed}{', ...' * (len(rows) > 10)}"

    X, y = np.column_stack([sheet.numbers(c) for c in roles.inputs]), sheet.numbers(roles.target)
    errors = _total_error(roles, y)
    complete = np.isfinite(X).all(axis=1) & np.isfinite(y)
    if len(missing := np.flatnonzero(~complete)):
        notes.append(
            f"{len(missing)} of {len(y)} rows lack a value and are left out: {places(missing)}"
        )
    if complete.sum() < MIN_ROWS:
        raise InputError(
            f"{sheet.source} has too few complete rows: {complete.sum()} of at least {MIN_ROWS}"
        )
    if np.ptp(y[complete]) == 0:
        raise InputError(
            f"{sheet.source}: the target {roles.target.label!r} is constant, {y[complete][0]:g}"
        )
    given = complete & (errors > 0)
    if not given.any():
        notes += ["the error bars are all zero or missing, and are not used"] * bool(roles.errors)
        return Points(X, y)[complete]
    used = ", ".join(dict.fromkeys(column.header for column in roles.errors[:12]))
    notes.append(f"error bars from: {used}{', ...' * (len(roles.errors) > 12)}")
    if len(bare := np.flatnonzero(complete & ~given)):
        errors[bare] = np.median(errors[given])
        notes.append(
            f"an error bar that is zero or missing is taken as their median: {places(bare)}"
        )
    return Points(X, y, errors)[complete]


def _total_error(roles: Roles, y: Array) -> Array:
    """The mean of the two sides of each source of error; the sources added in quadrature."""
    sources = defaultdict(list)
    for index, column in enumerate(roles.errors):
        sizes = np.abs(np.nan_to_num(roles.sheet.numbers(column, percent_of=y)))
        if share := _share_of_target(column, roles.target):
            sizes *= share * np.abs(y)
        elif column.unit and column.unit.lower() != (roles.target.unit or column.unit).lower():
            raise InputError(
                f"the errors in {column.header!r} must be in % or in the target's unit"
            )
        side = _SIDE.fullmatch(column.label)
        # HEPData may give several sources one label.
        twins = sum(other.label == column.label for other in roles.errors[:index])
        sources[side[1].lower() if side else index, twins].append(sizes)
    total = np.zeros(len(y))
    for sides in sources.values():
        total = np.hypot(total, np.mean(sides, axis=0))
    return total


def _share_of_target(error: Column, target: Column) -> float | None:
    """What 1 stands for in a column of relative errors."""
    if any(str(cell).rstrip().endswith("%") for cell in error.cells[:100]):
        return None  # each cell says so itself
    words = set(re.findall(r"[a-z]+|%", error.header.lower()))
    if words & {"%", "percent", "pct"} and target.unit != "%":
        return 0.01
    return 1.0 if words & {"rel", "relative", "frac", "fractional"} and not error.unit else None


def _names(columns: list[Column], notes: list[str]) -> list[str]:
    names: list[str] = []
    for column in columns:
        name = usable_name(column.label)
        while name in names:
            name += "_"
        names.append(name)
    if renamed := [
        f"{c.label!r} is {n}" for c, n in zip(columns, names, strict=True) if c.label != n
    ]:
        notes.append(f"in formulas, {', '.join(renamed)}")
    return names


def _units(
    sheet: Sheet, columns: list[Column], reading: Reading, notes: list[str]
) -> list[str | None]:
    given = {
        id(find("unit's", name, sheet)): str(unit) for name, unit in (reading.units or {}).items()
    }
    units: list[str | None] = []
    unreadable = False
    for column in columns:
        unit = given.get(id(column), column.unit)
        try:
            dimension(unit := respelt(unit or ""), natural=False)
        except InputError:
            if id(column) in given:
                raise
            notes.append(f"the unit of {column.header!r} is not understood, and is not used")
            unit, unreadable = None, True
        units.append(unit)
    # Beside a target that has a unit, a column without one is a pure number.
    declared = not unreadable and (columns[-1].unit is not None or id(columns[-1]) in given)
    return units if declared else [unit or None for unit in units]


def _variables(names: list[str], units: list[str | None], X: Array) -> dict[str, Variable]:
    """Ranges from the data. A column that is a sum of others, as u is of s and t, stays tied."""
    variables, free = {}, {"1": np.ones(len(X[:_HULL_ROWS]))}
    for name, unit, values in zip(names, units, X.T, strict=True):
        if np.ptp(values) == 0:
            variables[name] = Variable(unit, value=float(values[0]))
        elif relation := _linear_relation(values[:_HULL_ROWS], free):
            variables[name] = Variable(unit, formula=relation)
        else:
            variables[name] = Variable(unit, range=(float(values.min()), float(values.max())))
            free[name] = values[:_HULL_ROWS]
    return variables


def _linear_relation(values: Array, others: dict[str, Array]) -> str | None:
    table = np.column_stack(list(others.values()))
    solved = np.linalg.lstsq(table, values, rcond=None)[0]
    if not np.isfinite(solved).all() or np.ptp(values) == 0:
        return None
    ratios = [Fraction(value).limit_denominator(16) for value in solved]
    if np.abs(table @ np.array(ratios, float) - values).max() > 1e-4 * np.ptp(values):
        return None
    return " + ".join(
        f"({ratio})*{name}" for ratio, name in zip(ratios, others, strict=True) if ratio
    )


def _hull(problem: Problem, points: Points) -> Array:
    spaced = np.arange(0, len(points), 1 + len(points) // _HULL_ROWS)
    rows = np.unique(np.hstack([spaced, points.X.argmin(axis=0), points.X.argmax(axis=0)]))
    columns = points[rows].columns(problem.inputs)
    return np.column_stack(
        [
            (columns[n] - span.low) / (span.high - span.low or 1)
            for n, span in problem.ranges.items()
        ]
    )


def _in_case_of(names: list[str], formula: str) -> str:
    """The formula with each name in the letter case of the file."""

    def respell(word: re.Match[str]) -> str:
        alike = [name for name in names if name.casefold() == word[0].casefold()]
        return alike[0] if len(alike) == 1 else word[0]

    return re.sub(r"(?<![\w.])[^\W\d]\w*\b(?!\s*\()", respell, formula)
