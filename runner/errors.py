"""The faults that reach users as one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """What the user gave cannot be used; the message names the cause."""


class StoreError(RuntimeError):
    """The MLflow store cannot be read or written."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """An error for a misspelt name, with the nearest valid one."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    if nearest:
        hint = f"did you mean '{by_lower_case[nearest[0]]}'?"
    else:
        listed = list(by_lower_case.values())
        hint = f"the choices are {', '.join(listed[:12]) or 'none'}{', ...' * (len(listed) > 12)}"
    return InputError(f"unknown {kind} {name[:80]!r}; {hint}")
