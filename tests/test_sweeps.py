import os
import signal
from pathlib import Path

import psutil
import pytest

import runner
from runner.config import job_for
from runner.tracking import Store, tracking_uri
from tests.support import command, diary, finish, is_gone, start, wait_until


def stored():
    return list(Store(tracking_uri()).rows())


def seeds():
    return sorted(int(row["seed"]) for row in stored())


def test_a_sweep_survives_a_crash_and_resumes(faulty):
    sweep = (
        "-m",
        faulty,
        "problem=s_cos",
        "seed=range(6)",
        "backend.fault=kill",
        "backend.seeds=[2]",
    )
    first = command(*sweep)
    assert first.status == 1
    assert "5 exact, 1 crashed" in first.out
    assert len(diary("start")) <= os.cpu_count() + 1

    Path("healed").touch()
    second = command(*sweep)
    assert (second.status, len(diary("fit"))) == (0, 7)
    assert "6 of 6" in second.out

    started = len(diary("start"))
    assert "6 already finished" in command(*sweep).err
    assert len(diary("start")) == started
    assert command(*sweep, "force=true").status == 0
    assert len(diary("fit")) == 13


def test_a_changed_option_or_file_is_not_skipped(cli, polynomial):
    sweep = "-m", polynomial, "data=d.csv", "hydra.launcher.n_jobs=1"
    rows = "x,y\n" + "".join(f"{x},{x * x}\n" for x in range(9))
    for text, more, to_run in [("", [], 1), ("", [], 0), ("9,80", [], 1), ("", ["budget=9"], 1)]:
        Path("d.csv").write_text(rows + text)
        assert f" {to_run} to run" in cli(*sweep, *more).err


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_sweep_leaves_no_worker_and_loses_nothing(faulty, how):
    sweep = (
        "-m",
        faulty,
        "problem=s_cos",
        "seed=range(5)",
        "backend.fault=hang",
        "backend.seeds=[3,4]",
    )
    process = start(*sweep)
    wait_until(lambda: len(diary("fit")) > 3 and sum(row["complete"] for row in stored()) == 3)
    family = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    interrupted = finish(process)
    assert wait_until(lambda: all(map(is_gone, family)))
    assert "Traceback" not in interrupted.err

    Path("healed").touch()
    assert "3 already finished" in command(*sweep).err
    assert [row["complete"] for row in stored()] == [True] * 5


def test_a_killed_launcher_worker_does_not_end_the_sweep(faulty):
    options = "backend.fault=hang", "backend.seeds=[0]", "hydra.launcher.n_jobs=2"
    process = start("-m", faulty, "problem=s_cos", "seed=0,1", *options)
    wait_until(lambda: len(diary("fit")) == 2 and any(row["complete"] for row in stored()))
    Path("healed").touch()
    [hanging] = [pid for pid in diary("fit") if psutil.Process(pid).children()]
    psutil.Process(hanging).parent().kill()
    assert finish(process).status == 0
    assert set(seeds()) == {0, 1}


def test_two_sweeps_share_a_new_store(polynomial):
    Path("mlflow.db").unlink()
    both = [start("-m", polynomial, "problem=t_cos", f"seed=range({n},{n + 4})") for n in (0, 4)]
    assert [finish(process).status for process in both] == [0, 0]
    assert seeds() == list(range(8))


def test_a_seed_gives_one_formula_alone_and_in_a_sweep(folder):
    options = (
        "backend=operon",
        "problem=emu_cos",
        "backend.generations=5",
        "backend.population_size=99",
    )
    assert command("-m", *options, "seed=0,1,2,3").status == 0
    swept = runner.load_results().set_index("seed")["expression"]
    assert swept.nunique() == 4
    assert [runner.run(*options, seed=seed).expression for seed in (3, 2)] == [swept[3], swept[2]]


def test_an_unavailable_engine_is_shown_and_the_study_completes(polynomial):
    Path("absent.yaml").write_text("adapter: no_such_engine:Engine")
    study = "-cn", "table3", "seed=0", "sampling=paper", "problem=s_cos,emu_cos"
    done = command(*study, "backend=absent.yaml,polynomial.yaml")
    assert done.status == 1
    assert "absent, 2 unavailable: No module named 'no_such_engine'" in done.out
    table = Path("report/table3/table3_paper.md").read_text()
    assert all(text in table for text in ("unavailable", "1 of 1", "0 of 1"))


def test_a_changed_helper_of_an_adapter_is_not_skipped(polynomial):
    adapter = Path("polynomial.py")
    adapter.write_text(f"import helper\n{adapter.read_text()}")
    keys = set()
    for content in ("a = 1", "a = 22"):
        Path("helper.py").write_text(content)
        keys.add(job_for([polynomial, "problem=t_cos"]).key)
    assert len(keys) == 2
