"""MLflow, the only store. The only module that imports it."""

import glob
import hashlib
import json
import logging
import os
import re
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from filelock import FileLock

from runner.errors import StoreError, unknown

# MLflow reads these as it is imported. Its own retries take minutes to give up on a server.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")

import sqlalchemy
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException

# Its messages can hold the URI's password.
logging.getLogger("mlflow").setLevel(logging.CRITICAL)
logging.getLogger("alembic").setLevel(logging.ERROR)

Row = dict[str, Any]

TOO_LONG = "too long for MLflow; see record.json"

_SQLITE = "sqlite:///"
_LONGEST_VALUE = 6000
_GREETING_SECONDS = 4
_VIEW = "verdicts"
_OURS = "tags.format_version LIKE '%'"


def tracking_uri() -> str:
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
    relative = uri.startswith(_SQLITE) and not uri.startswith(f"{_SQLITE}/")
    return _sqlite_uri(Path(uri.removeprefix(_SQLITE)).absolute()) if relative else uri


def _sqlite_uri(path: Path) -> str:
    return sqlalchemy.URL.create("sqlite", database=str(path)).render_as_string()


class Store:
    """Every fault of the store is raised as a StoreError that holds no password."""

    def __init__(self, uri: str) -> None:
        self._uri = uri
        self.name = re.sub(r"(?<=://)[^/]*@|\?.*", "", uri)
        self.digest = hashlib.sha256(self.name.encode()).hexdigest()[:16]
        self.file = (
            Path(sqlalchemy.make_url(uri).database or "") if uri.startswith(_SQLITE) else None
        )
        self._experiment_ids: dict[str, str] = {}

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (MlflowException, sqlalchemy.exc.SQLAlchemyError, OSError, ImportError) as error:
            cause = str(error)
            for secret in re.findall(r"://[^/:]*:([^/]+)@|password=([^&]+)", self._uri):
                for spelling in {"".join(secret), unquote("".join(secret))}:
                    cause = cause.replace(spelling, "***")
            if re.search("Max retries exceeded|timeout exception", cause):
                cause = "the server does not answer"
            raise StoreError(
                f"cannot use the MLflow store {self.name}: {' '.join(cause.split()):.400}"
            ) from None

    @cached_property
    def _client(self) -> MlflowClient:
        if self.file:
            with FileLock(
                Path(tempfile.gettempdir()) / f"phy-srbench-{os.getuid()}-{self.digest}.lock"
            ):
                if not self.file.exists() or not self.file.stat().st_size:
                    _create(self.file)
                return MlflowClient(self._uri)
        if urlsplit(self._uri).scheme.startswith("postgresql"):
            # MLflow would retry a refused connection for minutes.
            arguments = {"connect_timeout": _GREETING_SECONDS}
            sqlalchemy.create_engine(self._uri, connect_args=arguments).connect().close()
        client = MlflowClient(self._uri)
        with _variable("MLFLOW_HTTP_REQUEST_TIMEOUT", str(_GREETING_SECONDS)):
            client.search_experiments(max_results=1)
        return client

    def experiment_id(self, name: str) -> str:
        """Creates the experiment if need be, and fails if runs could not be added to it."""
        if name not in self._experiment_ids:
            with self._faults():
                for path in (self.file, self.file.parent) if self.file else ():
                    if path.exists() and not os.access(path, os.W_OK):
                        raise PermissionError(f"{path} is read-only")
                if self._client.get_experiment_by_name(name) is None:
                    self._create_experiment(name)
                experiment: Any = self._client.get_experiment_by_name(name)
            if experiment.lifecycle_stage != "active":
                raise StoreError(
                    f"the experiment {name!r} was deleted; restore it or pass experiment=NAME"
                )
            self._experiment_ids[name] = experiment.experiment_id
        return self._experiment_ids[name]

    def _create_experiment(self, name: str) -> None:
        # Left to itself, MLflow puts artifacts under the folder of whichever process comes first.
        folder = re.sub(r"[^\w-]", "_", name)
        artifacts = (self.file.parent / "mlruns" / folder).as_uri() if self.file else None
        tags = {
            "mlflow.experimentKind": "custom_model_development",
            f"mlflow.sharedViewState.{_VIEW}": _view_state(),
        }
        try:
            self._client.create_experiment(name, artifacts, tags)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise

    def create_run(
        self, experiment: str, name: str, started_ms: int, tags: Mapping[str, str]
    ) -> str:
        experiment_id = self.experiment_id(experiment)
        with self._faults():
            return str(
                self._client.create_run(experiment_id, started_ms, dict(tags), name).info.run_id
            )

    def log(
        self,
        run_id: str,
        params: Mapping[str, object],
        tags: Mapping[str, str],
        metrics: Mapping[str, float],
        files: Mapping[str, bytes],
    ) -> None:
        now = time.time_ns() // 10**6
        with self._faults(), tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            self._client.log_artifacts(run_id, folder)
            self._client.log_batch(
                run_id,
                metrics=[Metric(key, float(value), now, 0) for key, value in metrics.items()],
                params=[
                    Param(re.sub(r"[^\w.-]", "_", key), _fitting(value))
                    for key, value in params.items()
                ],
                tags=[RunTag(key, _fitting(value)) for key, value in tags.items()],
            )

    def finish(self, run_id: str, failed: bool) -> None:
        with self._faults():
            self._client.set_terminated(run_id, "FAILED" if failed else "FINISHED")

    def discard(self, run_id: str) -> None:
        with self._faults():
            self._client.set_terminated(run_id, "KILLED")
            self._client.delete_run(run_id)

    def read_file(self, run_id: str, name: str) -> bytes:
        with self._faults(), tempfile.TemporaryDirectory() as folder:
            return Path(self._client.download_artifacts(run_id, name, folder)).read_bytes()

    def rows(self, experiment: str | None = None, **tags: str) -> Iterator[Row]:
        """Our runs with these tags, newest first, in one experiment or in all."""
        if self.file and not self.file.exists():
            raise StoreError(
                f"there is no store at {self.file}; run a job first, or set MLFLOW_TRACKING_URI"
            )
        wanted = " AND ".join(
            [f"tags.{name} = '{value}'" for name, value in tags.items()] or [_OURS]
        )
        with self._faults():
            names = {e.experiment_id: e.name for e in _pages(self._client.search_experiments)}
            if experiment is not None and experiment not in names.values():
                raise unknown("experiment", experiment, names.values())
            ids = [key for key, name in names.items() if experiment in (None, name)]
            for run in _pages(self._client.search_runs, ids, wanted):
                yield _row(run, names[run.info.experiment_id])

    def url(self, experiment: str, run_id: str | None = None) -> str:
        """Where the UI shows a run, or the table of runs."""
        server = self.name.rstrip("/") if self.name.startswith("http") else "http://127.0.0.1:5000"
        page = f"runs/{run_id}?" if run_id else f"runs?viewStateShareKey={_VIEW}&"
        place = f"experiments/{self.experiment_id(experiment)}/{page}"
        return f"{server}/#/{place}workflowType=machine_learning"

    @property
    def ui_command(self) -> str | None:
        """What serves `url`, unless a server already does."""
        if self.name.startswith("http"):
            return None
        bare = self.file == Path("mlflow.db").absolute()
        command = "MLFLOW_DISABLE_TELEMETRY=true mlflow ui"
        return command if bare else f'{command} --backend-store-uri "$MLFLOW_TRACKING_URI"'


def _create(file: Path) -> None:
    """Built under another name: a store whose creation was cut short cannot be opened."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}.{time.time_ns()}.draft")
    for leftover in file.parent.glob(f".{glob.escape(file.name)}.*.draft*"):
        leftover.unlink()
    draft.touch()
    MlflowClient(_sqlite_uri(draft)).search_experiments(max_results=1)
    draft.replace(file)


def _view_state() -> str:
    """Unless told, the UI's table of runs shows no tag and no metric."""
    columns = [f"tags.`{name}`" for name in ("status", "verdict", "tidy", "reason")]
    columns += [f"metrics.`{name}`" for name in ("recovered", "mse", "fit_seconds")]
    return json.dumps({"selectedColumns": columns})


def _fitting(value: object) -> str:
    """MLflow would cut a long formula into another formula."""
    text = str(value)
    return text if len(text) <= _LONGEST_VALUE else TOO_LONG


def _pages(search: Any, *arguments: object) -> Iterator[Any]:
    token = None
    while True:
        page = search(*arguments, page_token=token)
        yield from page
        if not (token := page.token):
            return


def _row(run: Run, experiment: str) -> Row:
    tags = {key: value for key, value in run.data.tags.items() if not key.startswith("mlflow.")}
    # MLflow stores an infinity as the largest float.
    metrics = {
        key: value * 10 if abs(value) > 1e308 else value for key, value in run.data.metrics.items()
    }
    info = {"run_id": run.info.run_id, "experiment": experiment, "started_ms": run.info.start_time}
    return {
        **info,
        "complete": run.info.status in ("FINISHED", "FAILED"),
        **run.data.params,
        **tags,
        **metrics,
    }


@contextmanager
def _variable(name: str, default: str) -> Iterator[None]:
    was_set = name in os.environ
    os.environ.setdefault(name, default)
    try:
        yield
    finally:
        if not was_set:
            del os.environ[name]
