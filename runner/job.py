"""One job: the validated, frozen form of a resolved config."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from adapters.contract import dumps
from runner.engines.backend import Backend, build_backend
from runner.errors import InputError, unknown
from runner.files import convert
from runner.problems.catalogue import build_problem
from runner.problems.measurements import Measurements, measurements
from runner.problems.problem import Problem
from runner.problems.roles import Reading
from runner.problems.sampling import Dataset, Sampling, as_sampled, draw
from runner.problems.sheets import Sheet
from runner.problems.sources import read_file
from runner.protocols import Protocol

GROUPS = ("backend", "problem", "sampling", "protocol")


class Settings(Struct, frozen=True):
    """conf/config.yaml describes each field."""

    seed: Annotated[int, Meta(ge=0, lt=2**31)]
    budget: Annotated[float, Meta(gt=0, le=1e7)]
    noise: Annotated[float, Meta(ge=0, lt=1)]
    experiment: str | int
    force: bool
    report: str | None
    data: str | None


@dataclass(frozen=True, eq=False)
class Job:
    settings: Settings
    # The name chosen in each of GROUPS.
    names: Mapping[str, str]
    config: Mapping[str, Any]
    backend: Backend
    protocol: Protocol
    problem: Problem
    source: Sampling | Measurements

    def dataset(self) -> Dataset:
        if isinstance(self.source, Measurements):
            return self.source.split(self.settings.seed)
        return draw(self.problem, self.source, self.settings.seed, self.settings.noise)

    @cached_property
    def setting(self) -> str:
        """Runs may be pooled only if they share this, and their engine's version."""
        source = self.source.holdout if isinstance(self.source, Measurements) else self.source
        names = [self.names[group] for group in GROUPS if group != "problem"]
        budget, noise = self.settings.budget, self.settings.noise
        return _hash(names, self.backend.identity(), self.protocol, source, budget, noise)

    @cached_property
    def problem_digest(self) -> str:
        """Tells apart two problems, or two states of a file, that have one name."""
        points = self.source.points if isinstance(self.source, Measurements) else None
        return _hash(self.problem.name, self.problem.definition, _array_digest(points))

    @cached_property
    def key(self) -> str:
        """A hash of all that decides the fit."""
        version, points = self.backend.installed_version(), _array_digest(self.dataset().train)
        return _hash(self.setting, self.problem_digest, self.settings.seed, version, points)

    def params(self) -> dict[str, Any]:
        """Every resolved option, flat."""
        if isinstance(self.source, Measurements):
            source = {f"data.{key}": self.config[key] for key in Reading.__struct_fields__}
            source["data"] = self.config["data"]
        else:
            source = {f"sampling.{key}": value for key, value in self.config["sampling"].items()}
        backend = {
            **self.backend.options,
            "threads": self.backend.threads,
            "python": self.backend.python,
        }
        flat = {
            **self.names,
            **{key: getattr(self.settings, key) for key in ("seed", "budget", "noise")},
            **source,
            **{f"protocol.{key}": value for key, value in self.config["protocol"].items()},
            **{f"backend.{key}": value for key, value in backend.items()},
        }
        return {key: value for key, value in flat.items() if value is not None and value != {}}


def _hash(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:24]


def _array_digest(points: object) -> str:
    return hashlib.sha256(dumps(points)).hexdigest()


def build_job(
    config: Mapping[str, Any], chosen: Mapping[str, str], sheet: Sheet | None = None
) -> Job:
    """`chosen` names the file picked in each group; `sheet` is data given from Python."""
    known = {*GROUPS, *Settings.__struct_fields__, *Reading.__struct_fields__}
    if strangers := set(config) - known:
        raise unknown("option", min(strangers), known)
    settings = convert(config, Settings, "option")
    reading = convert(config, Reading, "option")
    names = dict(chosen)
    protocol: Protocol = convert(config["protocol"], Protocol, "protocol")  # type: ignore[arg-type]
    backend = build_backend(names["backend"], config["backend"]).with_preset(protocol.preset)
    source: Sampling | Measurements
    if settings.data is not None or sheet:
        if "problem" in config or settings.noise:
            raise InputError("data= goes with neither problem= nor noise=")
        source = (
            measurements("data", [sheet], reading) if sheet else _from_file(settings.data, reading)
        )
        problem, names["sampling"] = source.problem, "measured"
    elif "problem" in config:
        for key in Reading.__struct_fields__:
            if key != "holdout" and config[key] is not None:
                raise InputError(f"{key}= goes with data=, not with problem=")
        fields = json.dumps([config["problem"], config["sampling"]])
        problem, source = _generated(names["problem"], fields)
    else:
        raise InputError("give problem=NAME or data=FILE; `python -m runner list` shows the names")
    return Job(
        settings, {**names, "problem": problem.name}, config, backend, protocol, problem, source
    )


# A sweep's jobs share their problems, and with them the judge's probes.
@lru_cache(maxsize=256)
def _generated(name: str, fields: str) -> tuple[Problem, Sampling]:
    problem_fields, sampling_fields = json.loads(fields)
    sampling = convert(sampling_fields, Sampling, "sampling")
    return as_sampled(build_problem(name, problem_fields), sampling), sampling


def _from_file(data: str | None, reading: Reading) -> Measurements:
    path = Path(str(data)).expanduser().absolute()
    modified = path.stat().st_mtime_ns if path.exists() else 0
    return _read_once(path, modified, msgspec.json.encode(reading))


@lru_cache(maxsize=4)
def _read_once(path: Path, _modified: int, reading: bytes) -> Measurements:
    name = Path(path.name.removesuffix(".gz")).stem
    return measurements(name, read_file(path), msgspec.json.decode(reading, type=Reading))
