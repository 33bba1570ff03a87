"""Units, read by Pint, and the dimensions that formulas in them have."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from runner.errors import InputError
from runner.expressions import Array

if TYPE_CHECKING:
    import pint

BASES = ("mass", "length", "time", "current", "temperature", "substance", "luminosity")
DIMENSIONLESS = np.zeros(len(BASES))
# Pint evaluates arithmetic in a unit, so only small, plain exponents are let through.
_EXPONENT = re.compile(
    r"(\*\*|\^)\s*(\(\s*-?\d(\.\d+|/\d)?\s*\)|-?\d(\.\d+)?)(?![\d\s]*(\*\*|\^|\d))"
)
_PLAIN = re.compile(r"(?:[^\W\d]|[\s*/()°%⁻·]|(?<![\w.])1(?![\w.]))*")
_SPELLINGS = {
    **{unit.lower(): unit for unit in ("eV", "keV", "MeV", "GeV", "TeV")},
    **{
        unit: unit for unit in ("fb", "pb", "nb", "mb", "barn", "sr", "rad", "deg", "degrees", "cm")
    },
    "mub": "ub",
}


@dataclass(frozen=True)
class Dimensions:
    """Powers of the base dimensions, for each name whose unit is known."""

    of: Mapping[str, Array]
    target: Array | None
    # One row for each declared constant: numbers in a formula may carry any product of these.
    constants: Array
    natural: bool

    def unexplained(self, dimension: Array) -> Array:
        """What is left of a dimension when the declared constants have absorbed what they can."""
        left: Array = dimension - dimension @ np.linalg.pinv(self.constants) @ self.constants
        return left

    def describe(self, dimension: Array) -> str:
        names = ("energy", *BASES[1:]) if self.natural else BASES
        # In natural units only the first base is used, and it is energy.
        parts = [
            name if math.isclose(power, 1) else f"{name}^{power:.4g}"
            for name, power in zip(names, dimension, strict=True)
            if abs(power) > 1e-9
        ]
        return " ".join(parts) or "dimensionless"


@cache
def _registry() -> pint.UnitRegistry[Any]:
    import pint  # slow to import, and `list` needs no units

    return pint.UnitRegistry()


@cache
def _read(unit: str) -> pint.Unit:
    if len(unit) > 80 or not _PLAIN.fullmatch(_EXPONENT.sub(" ", unit)):
        raise InputError(f"cannot read the unit {unit[:80]!r}; write it as in 'GeV^-2' or 'nb/sr'")
    try:
        return _registry().Unit(unit)
    except Exception as error:  # Pint lets the errors of Python's tokenizer through
        raise InputError(f"cannot read the unit {unit!r}: {error}") from None


def is_unit(text: str) -> bool:
    try:
        _read(respelt(text))
    except InputError:
        return False
    return True


def dimension(unit: str, natural: bool) -> Array:
    """Powers of BASES. With ħ = c = 1, mass is an energy, and length and time its inverse."""
    powers = np.array([_read(unit).dimensionality.get(f"[{base}]", 0) for base in BASES], float)
    if natural:
        powers[:3] = powers[0] - powers[1] - powers[2], 0, 0
    return powers


def radians_in(unit: str | None) -> float | None:
    """The size of an angular unit; None for any other."""
    if not unit:
        return None
    size, root = _registry().get_root_units(_read(unit))
    return float(size.real) if root == _registry().radian else None


def is_electronvolts(unit: str) -> bool:
    return "electron_volt" in str(_read(unit))


def respelt(unit: str) -> str:
    """A unit in HEPData's capitals, or in any other case, as Pint spells it.

    >>> respelt("MUB/SR/GEV**2")
    'ub/sr/GeV**2'
    """
    unit = re.sub(
        r"(?!meV)\b[A-Za-z]+", lambda word: _SPELLINGS.get(word[0].lower(), word[0]), unit
    )
    return unit.replace("eV/C", "eV/c")
