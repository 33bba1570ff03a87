"""One job, or a sweep."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import yaml

from runner.cli.terminal import print_table, progress_bar, say, stages
from runner.config import Command, Planned
from runner.engines import environment
from runner.engines.backend import EngineFailure
from runner.engines.pool import Pool
from runner.errors import InputError
from runner.job import Job
from runner.outbox import Outbox, outbox_for
from runner.report.labels import setting_labels
from runner.sweep import RETRIED, distinct, finished, job_name, run_sweep
from runner.tracking import Row, Store, tracking_uri
from runner.trial import run_job


def jobs_command(
    overrides: list[str], multirun: bool, config_name: str, config_dir: str | None, cfg: str | None
) -> int:
    command = Command(overrides, config_name, config_dir)
    planned = distinct(command.plan())
    if cfg:
        print(yaml.safe_dump(planned[0].job.config, sort_keys=False, allow_unicode=True), end="")
        return 0
    is_sweep = multirun or command.is_study
    if len(planned) > 1 and not is_sweep:
        raise InputError(f"these overrides make {len(planned)} jobs; add -m to run a sweep")
    outbox = outbox_for(tracking_uri())
    if late := outbox.open({str(each.job.settings.experiment) for each in planned}):
        say(f"logged {late} fit{'s' * (late > 1)} that an earlier run had left unlogged")
    return _sweep(command, planned, outbox.store) if is_sweep else _single(planned[0].job, outbox)


def _single(job: Job, outbox: Outbox) -> int:
    with stages() as announce:
        result = run_job(job, Pool(), outbox, announce)
    print(f"\n{result}")
    if result.store_fault:
        say(f"error: {result.store_fault}")
    else:
        _print_link(outbox.store, str(result.url))
    return int(result.status in RETRIED or bool(result.store_fault))


def _sweep(command: Command, planned: Sequence[Planned], store: Store) -> int:
    rows = finished(planned, store)
    pending = [each for each in planned if job_name(each.job) not in rows]
    say(f"{len(planned)} jobs: {len(rows)} already finished and skipped, {len(pending)} to run")
    if pending:
        with stages() as announce:
            for backend in {each.job.backend.name: each.job.backend for each in pending}.values():
                try:
                    environment.prepare(backend, announce)
                except EngineFailure as failure:
                    say(f"{backend.name}: {failure}")
        with progress_bar(len(pending)) as advance:
            rows |= run_sweep(command, pending, lambda row: advance(_line(row)))
    ordered = [rows[name] for each in planned if (name := job_name(each.job)) in rows]
    _summarise(ordered)
    unlogged = [row["store_fault"] for row in ordered if row.get("store_fault")]
    if unlogged:
        say(f"error: {len(unlogged)} of {len(planned)} runs are not logged: {unlogged[0]}")
        return 1
    settings = planned[0].job.settings
    _print_link(store, store.url(str(settings.experiment)))
    if settings.report:
        from runner.report.writing import write_report  # only a study needs pandas

        print(
            f"{'report':<14}{write_report(store, str(settings.experiment), Path(settings.report))}"
        )
    return int(len(ordered) < len(planned) or any(row["status"] in RETRIED for row in ordered))


def _outcome(row: Row) -> str:
    return str(row.get("verdict") or row["status"])


def _line(row: Row) -> str:
    return f"{row['backend']} {row['problem']} seed {row['seed']}: {_outcome(row)}"


def _summarise(rows: Sequence[Row]) -> None:
    labels, groups = setting_labels(rows), defaultdict(list)
    for row in rows:
        groups[labels[row["setting"]], row["problem"], row["problem_digest"]].append(row)
    table = []
    for (label, problem, _), group in groups.items():
        known = [row["recovered"] for row in group if "recovered" in row]
        outcomes = Counter(map(_outcome, group))
        best = min(group, key=lambda row: (-row.get("recovered", 0), row.get("mse", float("inf"))))
        table.append(
            [
                label,
                problem,
                f"{sum(known):.0f} of {len(known)}" if known else "",
                ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()),
                f"{median(row['fit_seconds'] for row in group):.1f} s",
                textwrap.shorten(best.get("tidy", ""), 60, placeholder=" ..."),
            ]
        )
    print()
    print_table(
        ["setting", "problem", "recovered", "outcomes", "median fit", "best formula"], table
    )
    failures = Counter(
        (row["backend"], row["status"], row["message"]) for row in rows if row["status"] != "ok"
    )
    for (backend, status, message), count in failures.most_common(10):
        print(f"{backend}, {count} {status}: {message}")
    print()


def _print_link(store: Store, url: str) -> None:
    print(f"{'MLflow':<14}{f'run `{store.ui_command}`, then open' if store.ui_command else 'open'}")
    print(f"{'':<14}{url}")
