"""A problem: named inputs with units, a physical domain, and the true law if it is known."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct

from runner.errors import InputError
from runner.expressions import Array, Columns, Expr, Program, parse
from runner.expressions.parser import MAX_NODES
from runner.expressions.program import value_of
from runner.problems.units import BASES, Dimensions, dimension

# A number, or arithmetic such as "1/137" and "pi/18".
Amount = float | str


class _Entry(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Variable(_Entry, frozen=True):
    """Sampled from `range`, held at `value`, or derived from others by `formula`."""

    unit: str | None = None
    range: tuple[Amount, Amount] | None = None
    value: Amount | None = None
    formula: Amount | None = None
    log: bool = False
    either_sign: bool = False
    limits: tuple[Amount, Amount] | None = None


class Constant(_Entry, frozen=True):
    value: Amount
    unit: str = ""


class Output(_Entry, frozen=True):
    name: str = ""
    unit: str | None = None


class Definition(_Entry, frozen=True):
    """A problem file; docs/problems.md describes each field."""

    variables: dict[str, Variable]
    formula: Amount | None = None
    inputs: list[str] | None = None
    target: Output = Output()
    constants: dict[str, Constant] = {}
    constraints: list[str] = []
    natural_units: bool = False
    title: str = ""
    suite: str = ""
    paper_nodes: int | None = None


def amount(written: Amount) -> float:
    value = value_of(parse(written, [])) if isinstance(written, str) else float(written)
    if not math.isfinite(value):
        raise InputError(f"{written} is not a finite number")
    return value


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    log: bool = False
    either_sign: bool = False

    @classmethod
    def of(cls, variable: Variable) -> Range:
        low, high = variable.range or (variable.value or 0, variable.value or 0)
        return cls(amount(low), amount(high), variable.log, variable.either_sign)

    @property
    def fixed(self) -> bool:
        return self.low == self.high

    def at(self, fractions: Array) -> Array:
        """The values that lie these fractions of the way through the range."""
        if self.fixed:
            return np.full(fractions.shape, self.low)
        sign = np.where(fractions < 0.5, -1, 1) if self.either_sign else 1
        fractions = np.abs(2 * fractions - 1) if self.either_sign else fractions
        if self.log:
            return np.asarray(sign * self.low * (self.high / self.low) ** fractions)
        return np.asarray(sign * (self.low + (self.high - self.low) * fractions))


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    name: str
    definition: Definition
    # Measured points, as fractions of `ranges`. The domain is then their convex hull.
    hull: Array | None = None

    def __repr__(self) -> str:
        law = "unknown" if self.definition.formula is None else self.definition.formula
        return f"{self.name}: {self.target}({', '.join(self.inputs)}) = {law}"

    @property
    def inputs(self) -> list[str]:
        return self.definition.inputs or list(self.definition.variables)

    @property
    def target(self) -> str:
        return self.definition.target.name or ("f" if "y" in self.inputs else "y")

    def unit(self, name: str) -> str | None:
        return self.definition.variables.get(name, self.definition.target).unit

    def label(self, name: str) -> str:
        """An input or the target, with its unit."""
        unit = self.unit(name) if name != self.target else self.definition.target.unit
        return f"{name} [{unit}]" if unit else name

    @cached_property
    def ranges(self) -> dict[str, Range]:
        """The physical domain of the independent variables."""
        variables = self.definition.variables
        return {name: Range.of(v) for name, v in variables.items() if v.formula is None}

    @cached_property
    def derived(self) -> dict[str, Expr]:
        """Each derived variable, in independent variables, constants and those above it."""
        known, formulas = [*self.ranges, *self.definition.constants], {}
        for name, variable in self.definition.variables.items():
            if variable.formula is not None:
                formulas[name] = parse(str(variable.formula), known)
                known.append(name)
        return formulas

    def read(self, text: Amount) -> Expr:
        """A formula of the definition, in any of its variables and constants."""
        return parse(str(text), [*self.definition.variables, *self.definition.constants])

    def parse(self, text: str) -> Expr:
        """A candidate formula, in the inputs and declared constants."""
        return parse(text, [*self.inputs, *self.definition.constants])

    def numeric(self, formula: Expr) -> Expr:
        """The formula with the declared constants' values put in."""
        return formula.substitute(self._constants)

    @cached_property
    def _constants(self) -> dict[str, Expr]:
        return {name: parse(str(c.value), []) for name, c in self.definition.constants.items()}

    @cached_property
    def truth(self) -> Expr | None:
        """The law in the inputs alone."""
        if self.definition.formula is None:
            return None
        law = self.read(self.definition.formula)
        for name in reversed(self.derived):
            if name not in self.inputs:
                law = law.substitute({name: self.derived[name]})
            if law.size > MAX_NODES:
                raise InputError(f"written out, the law has more than {MAX_NODES:,} nodes")
        return self.numeric(law)

    @cached_property
    def _programs(self) -> tuple[dict[str, Program], list[Program]]:
        return (
            {name: Program(self.numeric(formula)) for name, formula in self.derived.items()},
            [Program(self.numeric(self.read(text))) for text in self.definition.constraints],
        )

    def complete(self, independent: Columns) -> dict[str, Array]:
        """All variables, from the independent ones."""
        columns = dict(independent)
        for name, program in self._programs[0].items():
            columns[name] = program(columns)
        return columns

    def at(self, fractions: Array) -> dict[str, Array]:
        """All variables at points of the unit cube, which has an axis for each of `ranges`."""
        spans = enumerate(self.ranges.items())
        return self.complete({name: span.at(fractions[..., axis]) for axis, (name, span) in spans})

    def allows(self, columns: Columns) -> Array:
        """Which points meet the constraints."""
        allowed = np.ones(next(iter(columns.values())).shape, dtype=bool)
        for constraint in self._programs[1]:
            allowed &= constraint(columns) > 0
        return allowed

    @cached_property
    def dimensions(self) -> Dimensions:
        definition, natural = self.definition, self.definition.natural_units
        quantities: dict[str, Variable | Constant] = {
            **definition.variables,
            **definition.constants,
        }
        of = {n: dimension(q.unit, natural) for n, q in quantities.items() if q.unit is not None}
        target = definition.target.unit
        return Dimensions(
            of=of,
            target=None if target is None else dimension(target, natural),
            constants=np.reshape([of[name] for name in definition.constants], (-1, len(BASES))),
            natural=natural,
        )
