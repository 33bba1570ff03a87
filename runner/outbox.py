"""A finished fit waits on disk until MLflow holds all of it, so that no crash can lose it."""

import fcntl
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache

from runner import folders
from runner.errors import StoreError
from runner.publishing import publish
from runner.record import Record
from runner.result import Result
from runner.scores import score
from runner.tracking import Store


class Outbox:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._folder = folders.cache() / "outbox" / store.digest

    def send(self, record: Record) -> Result:
        """Keep the record, judge it and log it. Its lock tells others that it is in hand."""
        encoded, path = record.encode(), self._folder / f"{record.id}.json"
        draft = path.with_suffix(".draft")
        with ExitStack() as held:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                file = held.enter_context(draft.open("wb", buffering=0))
                fcntl.flock(file, fcntl.LOCK_EX)
                draft.write_bytes(encoded)
                draft.replace(path)
                fate = "the fit is kept, and the next run with this store logs it"
            except OSError as error:
                with suppress(OSError):
                    draft.unlink()
                fate = f"nor could the fit be kept in {self._folder}: {error.strerror}"
            scores = score(record)
            try:
                result = publish(self.store, record, scores, encoded)
            except StoreError as error:
                return Result(record, scores, None, None, f"{error}; {fate}")
            with suppress(OSError):
                path.unlink()
            return result

    def open(self, experiments: Iterable[str]) -> int:
        """Fail now if the store is down. Log, and count, the fits that others left behind."""
        for experiment in experiments:
            self.store.experiment_id(experiment)
        count = 0
        for encoded in self._abandoned():
            record = Record.decode(encoded)
            earlier = list(self.store.rows(record_id=record.id))
            for row in earlier:
                if not row["complete"]:
                    self.store.discard(row["run_id"])
            if not any(row["complete"] for row in earlier):
                publish(self.store, record, score(record), encoded)
                count += 1
        return count

    def _abandoned(self) -> Iterator[bytes]:
        for path in sorted(self._folder.glob("*.json")):
            with ExitStack() as held:
                try:
                    file = held.enter_context(path.open("r+b"))
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except (FileNotFoundError, BlockingIOError):
                    continue
                yield file.read()
                path.unlink(missing_ok=True)


@cache
def outbox_for(uri: str) -> Outbox:
    return Outbox(Store(uri))
