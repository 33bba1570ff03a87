"""Problem files: finding, reading and validating them."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from runner.errors import InputError, unknown
from runner.expressions import Expr, evaluate
from runner.files import YAML_SUFFIXES, convert, read_config
from runner.problems.dimensions import dimension_fault
from runner.problems.problem import Constant, Definition, Problem, Range, Variable, amount
from runner.problems.units import radians_in

MAX_VARIABLES = 200
_TRIAL_POINTS = 4096


def load_problem(source: str | Path) -> Problem:
    """A problem of the benchmark by name, or the user's own from a YAML file."""
    path = Path(source).expanduser()
    is_file = path.suffix.lower() in YAML_SUFFIXES
    return build_problem(path.stem, read_config("problem", path if is_file else str(source)))


def build_problem(name: str, fields: Mapping[str, Any]) -> Problem:
    for group, kind in (("variables", Variable), ("constants", Constant)):
        # msgspec does not say which entry of a mapping is at fault.
        entries = convert(fields.get(group, {}), dict[str, Any], f"problem {name}: {group}")
        for entry, value in entries.items():
            convert(value, kind, f"problem {name}: {group}.{entry}")
    problem = Problem(name, convert(fields, Definition, f"problem {name}"))
    try:
        _check_names(problem)
        for variable_name, variable in problem.definition.variables.items():
            _check_variable(variable_name, variable)
        _check_law(problem)
    except InputError as error:
        raise InputError(f"problem {name}: {error}") from None
    return problem


def _check_names(problem: Problem) -> None:
    definition = problem.definition
    names = [*definition.variables, *definition.constants]
    if not 0 < len(definition.variables) <= MAX_VARIABLES:
        raise InputError(f"it must have 1 to {MAX_VARIABLES} variables")
    for name in [*names, problem.target]:
        if not name.isidentifier() or name == "pi":
            raise InputError(f"{name!r} cannot be a name; use letters, digits and _, but not pi")
    for name in problem.inputs:
        if name not in definition.variables:
            raise unknown("input", name, definition.variables)
    for group in (names, [*problem.inputs, problem.target]):
        if repeated := [name for name in group if group.count(name) > 1]:
            raise InputError(f"the name {repeated[0]!r} is used twice")


def _check_variable(name: str, variable: Variable) -> None:
    if sum(part is not None for part in (variable.range, variable.value, variable.formula)) != 1:
        raise InputError(f"{name} needs exactly one of range, value and formula")
    if variable.range is None:
        return
    span = Range.of(variable)
    if span.low >= span.high:
        raise InputError(f"the range of {name} must run from low to high")
    if (span.log and span.low <= 0) or (span.either_sign and span.low < 0):
        raise InputError(f"with log or either_sign, the range of {name} must be positive")
    low, high = map(amount, variable.limits or variable.range)
    if low > span.low or high < span.high or (span.log and low <= 0):
        raise InputError(f"the limits of {name} must enclose its range, and suit its scale")


def _check_law(problem: Problem) -> None:
    definition = problem.definition
    if definition.formula is None or problem.truth is None:
        raise InputError("it has no formula")
    if hidden := sorted(problem.truth.names - set(problem.inputs)):
        raise InputError(f"the law depends on {hidden[0]}, which is not among the inputs")
    for text in definition.constraints:
        if "=" in text.replace("<=", "").replace(">=", "") or problem.read(text).op != "greater":
            raise InputError(
                f"the constraint {text!r} must use < or >; "
                "for an equality, give one variable a formula, as in u: {formula: -s - t}"
            )
    dimensions = problem.dimensions
    for name, formula in [*problem.derived.items(), (None, problem.read(definition.formula))]:
        check_angles(formula, problem)
        expected = dimensions.of.get(name) if name else dimensions.target
        if expected is None or not formula.names <= dimensions.of.keys():
            continue
        if fault := dimension_fault(formula, dimensions, expected):
            raise InputError(f"the dimensions of {name or 'the law'} do not balance: {fault}")

    columns = problem.at(np.random.default_rng(0).random((_TRIAL_POINTS, len(problem.ranges))))
    allowed = problem.allows(columns)
    if allowed.mean() < 0.01:
        raise InputError("the constraints leave less than 1% of the ranges; narrow the ranges")
    for name, values in {**columns, "the law": evaluate(problem.truth, columns)}.items():
        if len(broken := np.flatnonzero(allowed & ~np.isfinite(values))):
            place = ", ".join(f"{n} = {columns[n][broken[0]]:.4g}" for n in problem.ranges)
            raise InputError(f"{name} is not finite and real at {place}")


def check_angles(formula: Expr, problem: Problem) -> None:
    """Refuse cos(theta) with theta in degrees, which would silently be another law."""
    for node in formula.nodes():
        if node.op not in ("sin", "cos", "tan"):
            continue
        parts = list(node.args[0].nodes())
        if any(part.op == "pi" or part.value % 0.25 or part.value > 50 for part in parts):
            continue
        for name in sorted(node.names & problem.definition.variables.keys()):
            size = radians_in(problem.unit(name))
            if size and not math.isclose(size, 1):
                raise InputError(
                    f"{name} is in {problem.unit(name)}, but {node.op} takes radians; "
                    f"write {name}*pi/{math.pi / size:.10g}"
                )
