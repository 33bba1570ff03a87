"""A backend: an engine's adapter, its options, and what identifies its version."""

from __future__ import annotations

import hashlib
import importlib.metadata
import os
import platform
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from runner.errors import InputError, unknown
from runner.files import convert

Status = Literal["ok", "timeout", "crashed", "unsupported", "unavailable"]


class EngineFailure(Exception):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status: Status = status


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    """A conda-forge environment. `{prefix}` stands for its folder."""

    platform: str
    packages: tuple[str, ...]
    command: tuple[str, ...]
    variables: dict[str, str]
    estimate: str


class Backend(Struct, frozen=True):
    """docs/own-engine.md describes the fields. Any other in the YAML file is an option."""

    name: str
    adapter: str
    options: dict[str, Any]
    about: str = ""
    python: str | None = None
    threads: Annotated[int, Meta(ge=1, le=4096)] = 1
    package: str | None = None
    extra: str | None = None
    memory_gb: Annotated[float, Meta(gt=0)] = 0.5
    startup_limit: Annotated[float, Meta(gt=0)] = 120
    paths: tuple[str, ...] = ()
    choices: dict[str, list[str | int]] = {}
    presets: dict[str, dict[str, Any]] = {}
    environment: Recipe | None = None

    def with_preset(self, preset: str | None) -> Backend:
        """The preset fills in the options that the user has left unset."""
        return structs.replace(self, options={**self.presets.get(preset or "", {}), **self.options})

    def identity(self) -> dict[str, Any]:
        """All that decides this backend's fits but its version; files stand as their digests."""
        source, _, engine = self.adapter.rpartition(":")
        files = {
            name: _digest(Path(self.options[name])) for name in self.paths if name in self.options
        }
        return {
            "adapter": [_digest(Path(source)) if source.endswith(".py") else source, engine],
            "options": {**self.options, **files},
            "threads": self.threads,
        }

    def installed_version(self) -> str:
        """Known without starting the engine, so that a finished job can be skipped cheaply."""
        if self.environment:
            return " ".join(self.environment.packages)
        return f"{self.package} {_version(self.package, self.python)}" if self.package else ""


def build_backend(name: str, fields: Mapping[str, Any]) -> Backend:
    own = set(Backend.__struct_fields__) - {"options"}
    # An option left at null keeps the engine's own default.
    options = {key: value for key, value in fields.items() if key not in own and value is not None}
    given = {key: value for key, value in fields.items() if key in own}
    backend = convert({"name": name, **given, "options": options}, Backend, "backend")
    source, colon, engine = backend.adapter.rpartition(":")
    if not colon:
        raise InputError(f"backend.adapter must read FILE.py:Class, not {backend.adapter!r}")
    for option, allowed in backend.choices.items():
        if option in options and options[option] not in allowed:
            raise unknown(f"backend.{option}", str(options[option]), map(str, allowed))
    for option in set(backend.paths) & set(options):
        options[option] = _existing(options[option], option)
    if backend.python and not shutil.which(os.path.expanduser(backend.python)):
        raise InputError(f"backend.python: {backend.python} is not a program")
    here = f"{platform.system()}-{platform.machine()}"
    pinned = backend.environment and backend.environment.platform == here and not backend.python
    return structs.replace(
        backend,
        adapter=f"{_existing(source, 'adapter')}:{engine}"
        if source.endswith(".py")
        else backend.adapter,
        options=options,
        # Not resolved: a virtual environment's python is a link out of it.
        python=backend.python
        and os.path.abspath(shutil.which(os.path.expanduser(backend.python)) or ""),
        environment=backend.environment if pinned else None,
    )


def _existing(written: object, option: str) -> str:
    path = Path(str(written)).expanduser().absolute()
    if not path.exists():
        raise InputError(f"backend.{option}: {path} does not exist")
    return str(path)


def _digest(path: Path) -> str:
    """Of a Python file, also of the neighbours that it imports."""
    if not path.is_file():
        return str(path)
    files = [path, *(_neighbours(path) if path.suffix == ".py" else [])]
    return "+".join(_file_digest(file, file.stat().st_mtime_ns) for file in files)


def _neighbours(script: Path) -> list[Path]:
    finder = ModuleFinder([str(script.parent)])
    # The engine reports its own faults; ModuleFinder fails on a folder without __init__.py.
    with suppress(SyntaxError, ImportError, AttributeError):
        finder.run_script(str(script))
    files = {vars(module)["__file__"] for module in finder.modules.values()}
    return sorted(Path(file) for file in files - {None, str(script)})


@lru_cache
def _file_digest(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache
def _version(package: str, python: str | None) -> str:
    if python is None:
        return next((found.version for found in importlib.metadata.distributions(name=package)), "")
    ask = "import importlib.metadata as m, sys; print(m.version(sys.argv[1]))"
    try:
        asked = subprocess.run(
            [python, "-c", ask, package], capture_output=True, text=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"backend.python: {python} does not run: {error}") from None
    return asked.stdout.strip()
