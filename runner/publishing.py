"""A record as an MLflow run: its fields, its files, and judging it again."""

import json
import textwrap

import yaml

from runner.record import FORMAT_VERSION, Record
from runner.report.fit_plot import fit_png
from runner.report.formats import Formula, csv_text
from runner.result import Result
from runner.scores import Scores, score
from runner.tracking import Row, Store

RECORD = "record.json"


def publish(store: Store, record: Record, scores: Scores, encoded: bytes) -> Result:
    fit, params, problem = record.fit, record.params, record.problem
    extras = [
        params[group]
        for group in ("protocol", "sampling")
        if params[group] not in ("raw", "default", "measured")
    ]
    name = " ".join([params["problem"], params["backend"], *extras, f"seed {params['seed']}"])
    tags = {
        **record.identity,
        "record_id": record.id,
        "format_version": str(FORMAT_VERSION),
        "status": fit.status,
        "message": fit.message,
        "expression": fit.expression or "",
        "engine_version": fit.engine_version,
        "notes": "; ".join(fit.notes),
        "suite": problem.definition.suite,
        "title": problem.definition.title,
        "inputs": ", ".join(problem.inputs),
        "output": problem.target,
    }
    run_id = store.create_run(
        record.experiment,
        name,
        record.started_ms,
        {key: tags.pop(key) for key in ("record_id", "format_version")},
    )
    result = Result(record, scores, run_id, store.url(record.experiment, run_id))
    files = {
        RECORD: encoded,
        "config.yaml": yaml.dump(
            record.config, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True
        ).encode(),
        "versions.json": json.dumps(
            {**record.versions, "engine": fit.engine_version}, indent=1
        ).encode(),
        "engine.log": fit.log.encode(),
        **_judged_files(record, scores),
    }
    filled = {key: value for key, value in tags.items() if value}
    store.log(run_id, params, filled | _judged_tags(record, scores), result.metrics, files)
    store.finish(run_id, failed=fit.status in ("crashed", "unavailable"))
    return result


def read_record(store: Store, run_id: str) -> Record:
    return Record.decode(store.read_file(run_id, RECORD))


def rejudge(store: Store, row: Row) -> str | None:
    """Store today's judgement of a run, and return its verdict."""
    record = read_record(store, row["run_id"])
    scores = score(record)
    tags, files = _judged_tags(record, scores), _judged_files(record, scores)
    store.log(row["run_id"], {}, tags, scores.metrics, files)
    return scores.tags.get("verdict")


def _judged_tags(record: Record, scores: Scores) -> dict[str, str]:
    # The run's description is Markdown, in which indented text stays text.
    lines = [
        textwrap.fill(text, 90, initial_indent=f"    {label:<14}", subsequent_indent=18 * " ")
        for label, text in Result(record, scores, None, None).lines()
        if label != "raw"
    ]
    return {**scores.tags, "mlflow.note.content": "\n".join(lines)}


def _judged_files(record: Record, scores: Scores) -> dict[str, bytes]:
    if scores.formula is None or not scores.front:
        return {}
    rows = [{**row, "expression": Formula(row["expression"], "")}.values() for row in scores.front]
    front = csv_text(list(scores.front[0]), [list(row) for row in rows])
    return {"front.csv": front.encode(), "fit.png": fit_png(record, scores.formula)}
