"""Many jobs: skip what is finished, hand the rest to Hydra's launcher, and follow them."""

import json
import os
import shutil
import signal
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path

import psutil
from joblib import cpu_count

from runner.config import Command, Planned
from runner.engines.pool import WARM_WORKERS, Pool
from runner.errors import InputError
from runner.job import Job
from runner.outbox import outbox_for
from runner.tracking import Row, Store, tracking_uri
from runner.trial import run_job

RETRIED = ("crashed", "unavailable")
_RUNNER_GB = 0.4
_RELAUNCHES = 3
_LOOKED_UP_SINGLY = 50


def distinct(planned: Sequence[Planned]) -> list[Planned]:
    """Each job once, those of one backend together so that its engine stays warm."""
    unique = {job_name(each.job): each for each in planned}
    backends = list(dict.fromkeys(each.job.backend.name for each in planned))
    return sorted(unique.values(), key=lambda each: backends.index(each.job.backend.name))


def finished(planned: Sequence[Planned], store: Store) -> dict[str, Row]:
    """The stored run of each job that need not run again."""
    jobs = {job_name(each.job): each.job for each in planned if not each.job.settings.force}
    by = "key" if len(jobs) <= _LOOKED_UP_SINGLY else "setting"
    queries = {(str(job.settings.experiment), getattr(job, by)) for job in jobs.values()}
    found: dict[str, Row] = {}
    for experiment, value in queries:
        for row in store.rows(experiment, **{by: value}):
            name = _name_of(experiment, row["key"])
            if name in jobs and row["complete"] and row["status"] not in RETRIED:
                found.setdefault(name, row)
    return found


def run_sweep(
    command: Command, pending: Sequence[Planned], report: Callable[[Row], None]
) -> dict[str, Row]:
    """Run the jobs, calling `report` as each ends. Returns what is known of every one."""
    done: dict[str, Row] = {}
    try:
        command.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot write to {command.folder}: {error.strerror}; set PHY_SRBENCH_CACHE"
        ) from None

    def collect() -> None:
        for path in command.folder.glob("*.outcome"):
            done[path.stem] = json.loads(path.read_bytes())
            path.unlink()
            report(done[path.stem])

    task = partial(_run_one, tracking_uri(), command.folder)
    prelude = partial(_follow_parent, os.getpid())
    try:
        for attempt in range(_RELAUNCHES, -1, -1):
            if not (left := [each for each in pending if job_name(each.job) not in done]):
                break
            try:
                with _every(0.2, collect):
                    command.launch(left, task, workers(left), prelude)
                break
            except BrokenProcessPool:  # one killed worker takes joblib's whole pool with it
                if not attempt:
                    raise
    finally:
        # A cluster's own logs are in the folder, and its jobs outlive an interrupted submitter.
        if command.is_local or len(done) == len(pending):
            shutil.rmtree(command.folder, ignore_errors=True)
    return done


def workers(planned: Sequence[Planned]) -> int:
    """As many as the cores and the free memory can carry."""
    backends = {each.job.backend.name: each.job.backend for each in planned}.values()
    threads = max(each.job.backend.threads for each in planned)
    gigabytes = _RUNNER_GB + sum(sorted(backend.memory_gb for backend in backends)[-WARM_WORKERS:])
    by_memory = int(_free_bytes() / 1e9 / gigabytes)
    return max(1, min(int(cpu_count()) // threads, by_memory, len(planned)))


def _free_bytes() -> int:
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # a container's limit, if there is one
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return int(free)


def job_name(job: Job) -> str:
    return _name_of(str(job.settings.experiment), job.key)


def _name_of(experiment: str, key: str) -> str:
    return f"{zlib.crc32(experiment.encode()):x}-{key}"


@cache
def _pool() -> Pool:
    return Pool(patient=False)


def _run_one(uri: str, folder: Path, job: Job) -> None:
    """Runs in the launcher's process, which may be on another machine."""
    result = run_job(job, _pool(), outbox_for(uri), progress=lambda _: None)
    fit = result.record.fit
    row = {**job.params(), **result.record.identity, **result.scores.tags, **result.metrics}
    row |= {"status": fit.status, "message": fit.message, "store_fault": result.store_fault}
    draft = folder / job_name(job)
    draft.write_text(json.dumps(row))
    draft.replace(draft.with_suffix(".outcome"))


def _follow_parent(parent: int) -> None:
    """joblib's workers would outlive a killed parent, and print tracebacks at Ctrl-C."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _every(seconds: float, action: Callable[[], None]) -> Iterator[None]:
    """Repeat the action in the background, and once more at the end."""
    over = threading.Event()

    def repeat() -> None:
        while not over.wait(seconds):
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
        action()
