"""Pinned engine environments, built from conda-forge on first use."""

import asyncio
import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from runner import folders
from runner.engines.backend import Backend, EngineFailure, Recipe
from runner.engines.worker import Worker

Progress = Callable[[str], None]

_COMPILE_LIMIT = 3600


def start_worker(backend: Backend) -> Worker:
    recipe, command, variables = backend.environment, [backend.python or sys.executable], {}
    if recipe:
        places = {"prefix": str(_prefix(recipe)), "path": os.environ.get("PATH", "")}
        command = [part.format(**places) for part in recipe.command]
        variables = {name: value.format(**places) for name, value in recipe.variables.items()}
    try:
        return Worker(backend.adapter, backend.threads, command, variables)
    except OSError as error:
        raise EngineFailure("unavailable", f"cannot start the engine: {error}") from None


def is_ready(backend: Backend) -> bool:
    return backend.environment is None or _marker(backend.environment).exists()


def discard(backend: Backend) -> None:
    """Have the environment built again at its next use."""
    if backend.environment:
        _marker(backend.environment).unlink(missing_ok=True)


def prepare(backend: Backend, progress: Progress) -> None:
    """Build the environment unless it is ready. Only a complete one is ever marked so."""
    if is_ready(backend) or not (recipe := backend.environment):
        return
    prefix = _prefix(recipe)
    lock = FileLock(prefix.with_suffix(".lock"))
    try:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress(f"waiting for another process that sets up {backend.name} ({recipe.estimate})")
            lock.acquire()
        if not is_ready(backend):
            progress(f"setting up {backend.name} once, in {prefix}: {recipe.estimate}")
            progress("step 1 of 2: downloading and installing from conda-forge")
            _install(recipe, prefix)
            progress("step 2 of 2: compiling, which takes most of the time")
            _start_once(backend)
            _marker(recipe).touch()
    except Exception as error:  # py-rattler's errors share no base class
        raise EngineFailure("unavailable", f"cannot set up {prefix}: {error}") from error
    finally:
        lock.release()


def works(backend: Backend) -> bool:
    """Whether the engine starts with its default options, which tells damage from a bad option."""
    try:
        _start_once(backend)
    except EngineFailure:
        return False
    return True


def _start_once(backend: Backend) -> None:
    with closing(start_worker(backend)) as worker:
        worker.ask({"options": {}, "threads": 1, "weighted": False}, _COMPILE_LIMIT)


def _prefix(recipe: Recipe) -> Path:
    digest = hashlib.sha256(msgspec.json.encode(recipe.packages)).hexdigest()
    return folders.cache() / "engines" / digest[:12]


def _marker(recipe: Recipe) -> Path:
    return _prefix(recipe) / "ready"


def _install(recipe: Recipe, prefix: Path) -> None:
    import rattler

    # Installed files are hard links to the downloads, so damage to one is damage to both.
    downloads = prefix.with_suffix(".downloads")
    for leftover in (prefix, downloads):
        shutil.rmtree(leftover, ignore_errors=True)

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            recipe.packages,
            gateway=rattler.Gateway(cache_dir=downloads),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)

    # In a thread, because a notebook already runs an event loop.
    ThreadPoolExecutor(1).submit(asyncio.run, install()).result()
    shutil.rmtree(downloads)
