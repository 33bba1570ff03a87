"""The engine on the data as they are."""

from typing import Literal

from msgspec import Struct

from runner.engines.answers import Found
from runner.engines.pool import Session
from runner.protocols.observations import Observations


class Raw(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="raw"):
    preset: Literal["restart", "full_budget"] | None

    def run(self, seen: Observations, engine: Session, seed: int, budget: float) -> Found:
        weights = None if seen.errors is None else (seen.errors.min() / seen.errors) ** 2
        engine.start(weighted=weights is not None)
        return engine.fit(seen.X, seen.y, weights, seed, budget)
