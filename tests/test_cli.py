import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient

import runner
from runner.config import Command
from runner.folders import STUDIES
from runner.tracking import tracking_uri
from tests.support import diary, documented


def test_a_job_is_one_run_with_the_fields_of_the_interface(cli, polynomial):
    done = cli(polynomial, "problem=t_cos", "seed=3", "noise=1e-9")
    client = MlflowClient(tracking_uri())
    [run] = client.search_runs([client.get_experiment_by_name("phy-srbench").experiment_id])
    assert done.status == 0
    assert all(text in done.out for text in ("E**2*(x - 1)/2", "exact (Y)", run.info.run_id))
    params = {"backend": "polynomial", "problem": "t_cos", "protocol": "raw", "seed": "3"}
    params |= {"sampling": "default", "backend.degree": "3", "sampling.points": "100"}
    assert params.items() <= run.data.params.items()
    tags = {"status": "ok", "verdict": "exact", "engine_version": "1.0", "format_version": "1"}
    assert tags.items() <= run.data.tags.items()
    assert runner.assess(runner.load_problem("t_cos"), run.data.tags["expression"]).recovered
    assert {"recovered", "mse", "fit_seconds", "extrapolation_r2"} <= set(run.data.metrics)
    files = {file.path for file in client.list_artifacts(run.info.run_id)}
    assert files >= {"config.yaml", "versions.json", "front.csv", "engine.log", "fit.png"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("problem=bhaba_stu", "did you mean 'bhabha_stu'"),
        ("problem=t_cos backend=psyr", "did you mean 'pysr'"),
        ("problem=t_cos sede=1", "did you mean 'seed'"),
        ("problem=t_cos sampling.point=5", "did you mean 'sampling.points'"),
        ("problem=t_cos sampling.uniform_in=cosine", "did you mean 'cos'"),
        ("problem=t_cos sampling.window=[90,20]", "0 < low < high < 180"),
        ("problem=t_cos sampling.points=0", "points"),
        ("problem=t_cos sampling.spacing=even", "exactly one variable"),
        ("problem=t_cos budget=-1", "budget"),
        ("problem=t_cos noise=lots", "noise"),
        ("problem=t_cos backend.python=nowhere", "is not a program"),
        ("problem=t_cos,u_cos", "add -m"),
        ("problem=t_cos target=y", "goes with data="),
        ("seed=1", "give problem=NAME or data=FILE"),
        ("data=absent.csv", "cannot read"),
        ("-m problem=glob(nothing*)", "matches nothing"),
        ("-m problem=t_cos seed=range(0)", "matches nothing"),
        ("-m problem=t_cos seed=range(1000000000)", "more than 100,000 jobs"),
        ("-m problem=t_cos budget=5,-5", "budget"),
        ("-cn tabel3", "did you mean 'table3'"),
    ],
)
def test_bad_input_gets_one_line_before_any_engine_starts(cli, faulty, arguments, cause):
    done = cli(*([] if "backend=" in arguments else [faulty]), *arguments.split())
    assert (done.status, done.err.count("\n"), diary("start")) == (2, 1, [])
    assert cause in done.err


def test_list_names_everything(cli):
    out = cli("list").out
    assert all(name in out for name in ("bhabha_stu", "nesymres_mini", "physics", "table3"))


def test_judge(cli):
    assert "form (N): right form, 2 times too large" in cli("judge", "u_cos", "-E^2*(1+x)").out
    assert "exact (Y)" in cli("judge", "s_cos", "1", "sampling=paper").out
    assert "unknown name 'y'" in cli("judge", "s_cos", "y").err
    assert "did you mean 'judge'" in cli("jugde", "s_cos", "1").err


def test_exported_points_are_read_back_with_their_units(cli, polynomial):
    assert cli("export", "t_cos", "--out", "t.csv", "seed=2").status == 0
    assert Path("t.csv").read_text().startswith("E [GeV],x,t [GeV^2]\n")
    out = cli(polynomial, "data=t.csv", "target=t", "truth=E^2*(x-1)/2").out
    assert "exact (Y)" in out
    assert "combines" in out


def test_rejudge_mends_a_verdict_without_a_refit(cli, faulty):
    result = runner.run(faulty, problem="s_cos")
    client = MlflowClient(tracking_uri())
    client.set_tag(result.run_id, "verdict", "wrong")
    client.log_metric(result.run_id, "recovered", 0)
    assert "wrong is now exact" in cli("rejudge").out
    assert runner.load_results()[["verdict", "recovered"]].values.tolist() == [["exact", 1]]
    assert len(diary("fit")) == 1


@pytest.mark.parametrize("study", [path.stem for path in STUDIES.glob("*.yaml")])
def test_every_study_is_a_sweep_of_distinct_jobs(study):
    planned = Command(["seed=0", "problem=emu_cos"], study).plan()
    assert len({each.job.key for each in planned}) == len(planned) > 1


def test_importing_runner_loads_nothing_heavy():
    code = "import runner, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "mlflow", "hydra", "torch", "pysr"} & set(loaded)


def test_python_takes_frames_arrays_and_problems(polynomial):
    x = np.linspace(1, 2, 30)
    frame = pd.DataFrame({"p [GeV]": x, "E [GeV^2]": 3 * x**2})
    results = [
        runner.run(polynomial, data=frame, target="E", truth="3*p**2"),
        runner.run(polynomial, data=(x, 3 * x**2), truth="3*x0**2"),
        runner.run(polynomial, data=frame.to_numpy(), truth="3*x0**2"),
        runner.run(polynomial, problem=runner.load_problem("u_cos"), experiment="other"),
    ]
    assert [result.recovered for result in results] == [True] * 4
    assert "<msup>" in results[0]._repr_html_()
    assert (len(runner.load_results()), len(runner.load_results("other"))) == (4, 1)


def test_the_manuals_python_example_runs(folder, capsys):
    exec(documented("python.md", "example.py"), {})
    assert capsys.readouterr().out.startswith("wrong False True")
    assert list(runner.load_results()["problem"]) == ["t_cos", "data"]
