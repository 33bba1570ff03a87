"""All that is stored of a fit, enough to judge it again without engine or problem file."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import msgspec

from adapters.contract import dumps, loads
from runner.engines.backend import Status
from runner.errors import StoreError
from runner.problems.problem import Definition, Problem
from runner.problems.sampling import Dataset, Points

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Fit:
    """What came of running the engine. Formulas are in the user's variables, at full precision."""

    status: Status
    message: str
    expression: str | None
    front: list[str]
    notes: list[str]
    seconds: float
    startup_seconds: float
    engine_version: str
    log: str


@dataclass(frozen=True)
class Record:
    id: str
    experiment: str
    started_ms: int
    # The tags by which a run is found again, and pooled with its like.
    identity: dict[str, str]
    params: dict[str, Any]
    config: dict[str, Any]
    versions: dict[str, str]
    problem: Problem
    dataset: Dataset
    fit: Fit

    def encode(self) -> bytes:
        problem = self.problem
        plain = {
            "name": problem.name,
            "definition": msgspec.to_builtins(problem.definition),
            "hull": problem.hull,
        }
        return dumps({**vars(self), "problem": plain, "format_version": FORMAT_VERSION})

    @classmethod
    def decode(cls, content: bytes) -> Record:
        fields = loads(content)
        if (version := fields.pop("format_version")) != FORMAT_VERSION:
            raise StoreError(f"a run has format {version}, which needs a newer Phy-SRBench")
        record = cls(**fields)
        return replace(
            record,
            problem=_problem(dumps(fields["problem"])),
            dataset=Dataset(
                **{part: Points(**points) for part, points in fields["dataset"].items()}
            ),
            fit=Fit(**fields["fit"]),
        )


# Records of one problem share it, and with it the judge's probes.
@lru_cache(maxsize=64)
def _problem(content: bytes) -> Problem:
    fields = loads(content)
    return Problem(
        fields["name"], msgspec.convert(fields["definition"], Definition), fields["hull"]
    )
