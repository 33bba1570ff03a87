"""The commands that work on stored runs: `report` and `rejudge`."""

from pathlib import Path

from runner.cli.terminal import progress_bar, say
from runner.errors import StoreError
from runner.judge.verdict import JUDGE_VERSION
from runner.publishing import rejudge
from runner.report.writing import write_report
from runner.tracking import Store, tracking_uri


def report_command(experiment: str | None, out: str) -> None:
    print(f"wrote {write_report(Store(tracking_uri()), experiment, Path(out))}")


def rejudge_command(experiment: str | None) -> int:
    store = Store(tracking_uri())
    rows = [row for row in store.rows(experiment) if row["complete"]]
    changed = failed = 0
    with progress_bar(len(rows)) as advance:
        for row in rows:
            name = f"{row['backend']} {row['problem']} seed {row['seed']}"
            before = row.get("verdict")
            try:
                after = rejudge(store, row)
            except StoreError as error:
                say(f"error: {name}: {error}")
                after, failed = before, failed + 1
            if after != before:
                print(f"{name}: {before} is now {after}")
                changed += 1
            advance(name)
    print(f"judge version {JUDGE_VERSION}: {len(rows) - failed} runs, {changed} verdicts changed")
    return int(failed > 0)
