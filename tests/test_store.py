import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import runner
from runner import folders
from runner.record import Record
from runner.tracking import Store, tracking_uri
from tests.support import (
    DATA,
    command,
    diary,
    finish,
    free_port,
    kill_tree,
    mlflow_server,
    start,
    wait_until,
)

KILLED_IN_MID_WRITE = """
import os, sys
from runner.cli import main
from runner.tracking import Store
Store.{step} = lambda *_, **__: os.kill(os.getpid(), 9)
main(sys.argv[1:])
"""


def stored():
    return list(Store(tracking_uri()).rows())


@pytest.mark.parametrize("step", ["create_run", "log", "finish"])
def test_a_runner_killed_in_mid_write_loses_no_fit(cli, faulty, step):
    job = [faulty, "problem=s_cos"]
    code = KILLED_IN_MID_WRITE.format(step=step)
    assert subprocess.run([sys.executable, "-c", code, *job], check=False).returncode == -9
    assert "1 already finished" in cli("-m", *job).err
    assert [(row["complete"], row["verdict"]) for row in stored()] == [(True, "exact")]
    assert len(diary("fit")) == 1


def test_a_store_whose_creation_was_killed_is_made_again(cli, polynomial, folder):
    Path("mlflow.db").unlink()
    process = start(polynomial, "problem=t_cos")
    wait_until(lambda: any(path.stat().st_size for path in folder.glob(".mlflow.db*draft")))
    process.kill()
    process.communicate()
    assert cli(polynomial, "problem=t_cos").status == 0
    assert not list(folder.glob(".mlflow*"))


def test_a_file_that_is_no_store_is_left_alone(cli, faulty):
    Path("mlflow.db").write_text("my notes " * 100)
    done = cli(faulty, "problem=s_cos")
    assert (done.status, diary("start")) == (1, [])
    assert "not a database" in done.err
    assert Path("mlflow.db").read_text() == "my notes " * 100


@pytest.mark.parametrize("scheme", ["http", "postgresql+psycopg2"])
def test_a_server_that_is_down_stops_the_job_and_keeps_its_password(faulty, monkeypatch, scheme):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"{scheme}://me:hunter2@127.0.0.1:{free_port()}/db")
    done = command(faulty, "problem=s_cos")
    assert (done.status, done.err.count("\n"), diary("start")) == (1, 1, [])
    assert "cannot use the MLflow store" in done.err
    assert "hunter2" not in done.out + done.err


def test_a_fit_outlives_a_vanished_server_and_no_password_is_written(
    cli, faulty, folder, monkeypatch
):
    port = free_port()
    database, artifacts = tracking_uri(), Path(tempfile.mkdtemp())
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter2@127.0.0.1:{port}")
    job = faulty, "problem=s_cos", "backend.pause=3", "backend.fault=environment"
    with mlflow_server(database, artifacts, port) as server:
        process = start(*job)
        wait_until(lambda: diary("fit"))
        kill_tree(server.pid)
        orphaned = finish(process)
    assert orphaned.status == 1
    assert "exact (Y)" in orphaned.out
    assert "the fit is kept" in orphaned.err

    with mlflow_server(database, artifacts, port):
        resumed = cli("-m", *job, "report=report")
    assert (resumed.status, len(diary("fit"))) == (0, 1)
    written = [p for top in (folder.parent, artifacts) for p in top.rglob("*") if p.is_file()]
    assert {"engine.log", "index.html"} <= {path.name for path in written}
    assert not [path for path in written if b"hunter2" in path.read_bytes()]
    assert "hunter2" not in repr([orphaned, resumed])
    shutil.rmtree(artifacts)


def test_a_full_disk_gives_the_result_and_a_message(cli, polynomial):
    cli(polynomial, "problem=s_cos")

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    full = command(polynomial, "problem=t_cos", preexec_fn=no_room)
    assert full.status == 1
    assert "Traceback" not in full.err
    assert "exact (Y)" in full.out
    assert "cannot use the MLflow store" in full.err
    assert cli("-m", polynomial, "problem=s_cos,t_cos", "hydra.launcher.n_jobs=1").status == 0
    assert [row["complete"] for row in stored()] == [True] * 2


def without_privileges(*arguments):
    """Root ignores permissions unless it gives up the right to."""
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)
    line = [*drop, sys.executable, "-m", "runner", *arguments]
    return subprocess.run(line, capture_output=True, text=True, check=False)


def test_a_read_only_store_is_refused_before_the_fit(faulty, folder):
    assert without_privileges(faulty, "problem=s_cos").returncode == 0
    Path("mlflow.db").chmod(0o444)
    refused = without_privileges(faulty, "problem=t_cos")
    assert (refused.returncode, refused.stderr.count("\n"), len(diary("fit"))) == (1, 1, 1)
    assert "read-only" in refused.stderr


def test_a_read_only_cache_stops_no_single_job(polynomial):
    folders.cache().mkdir(0o555)
    assert without_privileges(polynomial, "problem=t_cos").returncode == 0
    assert "PHY_SRBENCH_CACHE" in without_privileges("-m", polynomial, "problem=s_cos").stderr


def test_more_runs_than_one_page_are_all_found(folder):
    store = Store(tracking_uri())
    for index in range(1005):
        store.create_run("many", "run", index, {"format_version": "1"})
    assert len(stored()) == 1005


def test_a_formula_too_long_for_a_tag_comes_back_whole(polynomial):
    result = runner.run(polynomial, data={"x" * 2000: range(9), "y": range(9)})
    assert len(result.expression) > 6000
    assert runner.load_results()["expression"][0] == result.expression


def test_a_record_of_format_1_opens_and_a_later_format_is_refused():
    content = (DATA / "record-format-1.json").read_bytes()
    record = Record.decode(content)
    assert runner.assess(record.problem, record.fit.expression).recovered
    assert (len(record.dataset.train), record.params["problem"]) == (5, "t_cos")
    with pytest.raises(runner.StoreError, match="needs a newer"):
        Record.decode(json.dumps({**json.loads(content), "format_version": 2}).encode())
