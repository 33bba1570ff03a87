"""Hydra in, validated jobs out. The only module that imports Hydra or OmegaConf."""

from __future__ import annotations

import hashlib
import re
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from runner import folders
from runner.errors import InputError, unknown
from runner.files import YAML_SUFFIXES, convert, read_config
from runner.job import GROUPS, Job, Settings, build_job
from runner.problems.sheets import Sheet

MAX_JOBS = 100_000
_OWN_FILE = "file_"

OmegaConf.register_new_resolver("project", lambda path: str(folders.ROOT / path), replace=True)


@dataclass(frozen=True)
class Planned:
    job: Job
    overrides: list[str]


def register(group: str, name: str, fields: Mapping[str, Any]) -> str:
    """Make a config from outside the project an option of its group; returns the option's name."""
    option = _OWN_FILE + hashlib.sha256(msgspec.json.encode([name, fields])).hexdigest()[:12]
    with _plain_errors():
        ConfigStore.instance().store(option, {"name": name, **fields}, group=group)
    return option


class Command:
    """A config name with overrides, as typed: one job, or a sweep."""

    def __init__(
        self, overrides: Sequence[str], config_name: str = "config", config_dir: str | None = None
    ) -> None:
        version.setbase("1.3")
        setup_globals()
        search_path = create_config_search_path(f"file://{folders.CONF}")
        for folder in [folders.STUDIES, *([Path(config_dir)] if config_dir else [])]:
            if not folder.is_dir():
                raise InputError(f"there is no folder {folder}")
            search_path.prepend("main", f"file://{folder.absolute()}", SearchPathQuery("schema"))
        self._loader = ConfigLoaderImpl(search_path)
        self._parser = OverridesParser.create(self._loader)
        self._name = config_name.removesuffix(".yaml")
        if self._name not in (known := self._loader.get_group_options("")):
            raise unknown("study", self._name, known)
        # A folder for this sweep alone, which its jobs can reach.
        self.folder = folders.cache() / "sweeps" / uuid.uuid4().hex
        scratch = f"hydra.sweep.dir={quoted(str(self.folder))}"
        self._master = self._compose([scratch, *map(self._understood, overrides)], RunMode.MULTIRUN)

    @property
    def is_study(self) -> bool:
        return bool(self._master.hydra.mode == RunMode.MULTIRUN)

    def plan(self, sheet: Sheet | None = None) -> list[Planned]:
        """Every job, validated before any runs."""
        hydra = self._master.hydra
        if not hydra.sweeper._target_.endswith("BasicSweeper"):
            raise InputError("only Hydra's basic sweeper is supported")
        swept = [f"{key}={value}" for key, value in (hydra.sweeper.params or {}).items()]
        with _plain_errors():
            overrides = self._parser.parse_overrides([*swept, *hydra.overrides.task])
            _check_count(overrides)
            [combinations] = BasicSweeper.split_arguments(overrides, None)
        planned, by_rest = [], {}
        for combination in combinations:
            # Composing is slow, and jobs that differ only in their seed can share it.
            rest = tuple(text for text in combination if not re.fullmatch(r"seed=\d+", text))
            if rest not in by_rest or "${seed" in str(rest):
                job = by_rest[rest] = _job_of(self._compose(combination, RunMode.RUN), None, sheet)
            else:
                seeds = [int(text[5:]) for text in combination if text not in rest]
                job = _reseeded(by_rest[rest], *seeds)
            planned.append(Planned(job, combination))
        return planned

    def launch(
        self,
        planned: Sequence[Planned],
        run: Callable[[Job], None],
        workers: int,
        prelude: Callable[[], None],
    ) -> None:
        """Hand the jobs to the chosen launcher. Local workers call `prelude` as they start."""
        callbacks = Callbacks(self._master)
        callbacks.on_multirun_start(config=self._master, config_name=self._name)
        launcher = Plugins.instance().instantiate_launcher(
            HydraContext(self._loader, callbacks), partial(_run_config, run), self._master
        )
        if joblib := getattr(launcher, "joblib", None):
            joblib["n_jobs"] = workers if joblib["n_jobs"] == -1 else joblib["n_jobs"]
            joblib["initializer"] = prelude
        results = launcher.launch([each.overrides for each in planned], initial_job_idx=0)
        callbacks.on_multirun_end(config=self._master, config_name=self._name)
        for result in results:
            _ = result.return_value  # raises what the job raised

    @property
    def is_local(self) -> bool:
        return "submitit" not in self._master.hydra.launcher._target_

    def _compose(self, overrides: Sequence[str], mode: RunMode) -> DictConfig:
        with _plain_errors():
            try:
                return self._loader.load_configuration(self._name, list(overrides), mode)
            except HydraException as error:
                if not (key := re.search(r"Could not override '(.*?)'", str(error))):
                    raise
                others = [text for text in overrides if not text.startswith(f"{key[1]}=")]
                known = OmegaConf.to_container(self._compose(others, mode))
                raise unknown("option", key[1], {*GROUPS, *_keys(known)}) from None

    def _understood(self, text: str) -> str:
        """The override as Hydra needs it: formulas and paths quoted, users' files registered."""
        key, equals, value = text.partition("=")
        if not equals and not text.startswith("~"):
            raise InputError(f"{text!r} is no command, nor of the form name=value; see --help")
        with _plain_errors():
            try:
                [override] = self._parser.parse_overrides([text])
            except HydraException:
                [override] = self._parser.parse_overrides([f"{key}={_requoted(value)}"])
        if override.is_delete() or not (
            options := self._loader.get_group_options(override.key_or_group)
        ):
            return str(override.input_line)
        values = override.sweep_iterator() if override.is_sweep_override() else [override.value()]
        chosen = [_option(override.key_or_group, str(value), options) for value in values]
        if not chosen:
            raise InputError(f"{text} matches nothing")
        return f"{key}={','.join(chosen)}"


def job_for(overrides: Sequence[str], sheet: Sheet | None = None) -> Job:
    planned = Command(overrides).plan(sheet)
    if len(planned) > 1:
        raise InputError(f"these overrides make {len(planned)} jobs, and only one can be used here")
    return planned[0].job


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _requoted(value: str) -> str:
    """Hydra's grammar has no room for formulas, accents or the ^ of a unit."""
    if value.startswith(("[", "{")):
        return re.sub(r"""[^\[\]{},:'"]*\^[^\[\]{},:'"]*""", lambda unit: quoted(unit[0]), value)
    return value if re.match(r"""['"]|(range|glob|choice)\(""", value) else quoted(value)


def _option(group: str, value: str, options: list[str]) -> str:
    path = Path(value).expanduser()
    if group not in GROUPS or path.suffix.lower() not in YAML_SUFFIXES:
        if value not in options:
            raise unknown(
                group, value, [name for name in options if not name.startswith(_OWN_FILE)]
            )
        return value
    fields = read_config(group, path)
    if group == "backend" and ".py:" in str(fields.get("adapter")):
        fields["adapter"] = str(path.absolute().parent / fields["adapter"])
    return register(group, path.stem, fields)


def _check_count(overrides: list[Override]) -> None:
    jobs = 1
    for override in {each.get_key_element(): each for each in overrides}.values():
        if override.is_sweep_override():
            values = zip(range(MAX_JOBS + 1), override.sweep_iterator(), strict=False)
            jobs *= sum(1 for _ in values)
        if not jobs:
            raise InputError(f"{override.input_line} matches nothing")
    if jobs > MAX_JOBS:
        raise InputError(f"the sweep has more than {MAX_JOBS:,} jobs")


def _keys(config: object, prefix: str = "") -> Iterator[str]:
    for key, value in config.items() if isinstance(config, dict) else ():
        yield prefix + key
        yield from _keys(value, f"{prefix}{key}.")


def _job_of(
    config: DictConfig, choices: Mapping[str, str] | None, sheet: Sheet | None = None
) -> Job:
    choices = choices or config.hydra.runtime.choices
    with _plain_errors():
        own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        fields: Any = OmegaConf.to_container(own, resolve=True, throw_on_missing=True)
    names = {
        group: str(fields[group].pop("name", choices[group])) for group in GROUPS if group in fields
    }
    return build_job(fields, names, sheet)


def _reseeded(job: Job, seed: int | None = None) -> Job:
    config = job.config if seed is None else {**job.config, "seed": seed}
    return replace(job, config=config, settings=convert(config, Settings, "option"))


def _run_config(run: Callable[[Job], None], config: DictConfig) -> None:
    run(_job_of(config, HydraConfig.get().runtime.choices))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except MissingMandatoryValue as error:
        raise InputError(f"this job needs {error.full_key}=...") from None
    except (HydraException, OmegaConfBaseException) as error:
        causes = [str(each).strip().partition("\n")[0] for each in (error, error.__cause__) if each]
        message = re.sub(r"^\w+Exception", "cannot read", ": ".join(causes))
        raise InputError(message) from None
