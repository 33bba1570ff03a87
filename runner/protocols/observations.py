"""All that a protocol may know: no names, no truth, no test points."""

from dataclasses import dataclass

from runner.expressions import Array


@dataclass(frozen=True)
class Observations:
    X: Array
    y: Array
    # Measured error bars, or else the relative noise of generated points.
    errors: Array | None
    noise: float
    # One row for each input and a last for the target, less what declared constants can absorb.
    dimensions: Array | None
    # For each input, the size of its unit in radians if it is an angle.
    radians: list[float | None]

    @property
    def columns(self) -> dict[str, Array]:
        return {f"x{index}": column for index, column in enumerate(self.X.T)}
