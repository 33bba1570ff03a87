"""What the benchmarks share."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple

from runner.folders import ROOT

INSTANT = f"backend={Path(__file__).with_name('instant.yaml')}"


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return min(times)


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def call(*command: object, variables: Mapping[str, str] | None = None) -> Usage:
    """The wall time of a command, and the peak memory of its largest process."""
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        environment = {**os.environ, "PYTHONPATH": str(ROOT), **(variables or {})}
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()[-3000:]}")
    return Usage(time.perf_counter() - started, usage.ru_maxrss / 1024)


def runner(*arguments: object) -> Usage:
    return call(sys.executable, "-m", "runner", *arguments)


@contextmanager
def scratch() -> Iterator[None]:
    """An empty folder, and so an empty store."""
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield
