"""Short names that tell runs' settings apart."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from runner.files import read_config

_NAMED_GROUPS = ("backend", "protocol", "sampling")
_USUAL = {"protocol": "raw", "sampling": "default", "noise": "0"}


def setting_labels(rows: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """For each `setting`: its backend, and how it differs from the others or from a plain job."""
    settings = {row["setting"]: row for row in rows}
    labels = {}
    for setting, row in settings.items():
        words = [row["backend"]]
        for key in ("protocol", "sampling", "noise", "budget", "data.holdout"):
            values = {str(other.get(key, "")) for other in settings.values()} - {"", "measured"}
            unusual = key in _USUAL and _short(row.get(key)) != _USUAL[key]
            if str(row.get(key)) in values and (len(values) > 1 or unusual):
                words.append(f"{key}={_short(row[key])}")
        if row["sampling"] == "measured" and len({s["sampling"] for s in settings.values()}) > 1:
            words.append("on measurements")
        for group in _NAMED_GROUPS:
            # A protocol's preset changes the backend's options, and is named already.
            same = (group, "protocol") if group == "backend" else (group,)
            peers = [
                other for other in settings.values() if all(other[key] == row[key] for key in same)
            ]
            words += [
                f"{key}={_short(value)}"
                for key, value in sorted(row.items())
                if key.startswith(f"{group}.") and _stands_out(key, value, peers)
            ]
        labels[setting] = " ".join(words)
    repeats = Counter(labels.values())
    return {
        key: label if repeats[label] == 1 else f"{label} #{key[:6]}"
        for key, label in labels.items()
    }


def _stands_out(key: str, value: object, peers: list[Mapping[str, Any]]) -> bool:
    """A step of a protocol that is left as it is goes without saying."""
    usual = _usual_steps().get(key) == _short(value)
    return not usual and any(str(peer.get(key)) != str(value) for peer in peers)


@cache
def _usual_steps() -> dict[str, str]:
    steps = read_config("protocol", "physics")
    return {f"protocol.{name}": _short(value) for name, value in steps.items()}


def _short(value: object) -> str:
    return str(value).replace("'", "").replace(", ", ",").removesuffix(".0")
