"""The pinned PySR for real. The first run of these builds its environment."""

import ast
import importlib.metadata
import platform
from pathlib import Path

import numpy as np
import pytest

import runner
from adapters.contract import Request
from adapters.pysr import arguments
from runner.config import job_for
from runner.engines import environment
from tests.support import command, finish, kill_tree, start, wait_until

pinned = pytest.mark.skipif(platform.machine() != "x86_64", reason="no pinned PySR here")


@pinned
def test_set_up_proves_the_engine(cli, pysr_cache):
    done = cli("setup")
    assert (done.status, done.out.count(": ok ")) == (0, 5), done.out


@pinned
def test_the_main_job_is_repeatable_and_leaves_no_litter(folder, pysr_cache):
    done = command("backend=pysr", "problem=bhabha_stu")
    assert done.status == 0, done.err
    assert "wrong (N)" in done.out
    assert {path.name for path in folder.iterdir()} == {"mlflow.db", "mlruns"}

    assert runner.run(backend="pysr", problem="t_cos").recovered
    warm = runner.run(backend="pysr", problem="bhabha_stu")
    cold = runner.load_results().iloc[0]
    assert (warm.expression, warm.record.fit.notes) == (cold["expression"], [])
    assert len(warm.record.fit.front) > 2
    assert (cold["engine_version"], cold["engine.niterations"]) == ("0.16.8", "40")


@pinned
def test_an_option_reaches_pysr(pysr_cache):
    result = runner.run("backend.maxsize=7", "backend.niterations=2", problem="moller_cos")
    assert max(member["nodes"] for member in result.scores.front) <= 7


@pinned
@pytest.mark.parametrize("problem", ["bhabha_stu", "emu_theta"])
def test_the_physics_protocol_recovers_a_cross_section(pysr_cache, problem):
    result = runner.run(backend="pysr", problem=problem, protocol="physics", seed=11, budget=200)
    assert result.recovered, result
    assert result.verdict.dimensions_ok


def current_options():
    """Read from the source, since importing current PySR downloads Julia."""
    source = importlib.metadata.distribution("pysr").locate_file("pysr/sr.py").read_text()
    [regressor] = [n for n in ast.parse(source).body if getattr(n, "name", "") == "PySRRegressor"]
    methods = {node.name: node.args for node in regressor.body if isinstance(node, ast.FunctionDef)}
    return {name: {a.arg for a in (*args.args, *args.kwonlyargs)} for name, args in methods.items()}


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("protocol", ["raw", "physics"])
def test_current_pysr_takes_what_we_pass(threads, protocol):
    accepted = current_options()
    job = job_for(
        ["backend=pysr_latest", "problem=t_cos", f"protocol={protocol}", "backend.loss=L"]
    )
    request = Request(np.ones((1, 1)), np.ones(1), None, 3, 60)
    given = arguments(accepted["__init__"], job.backend.options, threads, request)
    assert set(given) <= accepted["__init__"]
    assert (given["elementwise_loss"], given["deterministic"]) == ("L", threads == 1)
    assert given["parallelism"] == ("serial" if threads == 1 else "multithreading")
    assert {"weights", "variable_names"} <= accepted["fit"]
    assert "index" in accepted["predict"]


@pytest.fixture
def small_environment(folder, polynomial):
    """A real conda-forge environment that builds in seconds."""
    with Path("polynomial.yaml").open("a") as file:
        file.write(
            f"environment: {{platform: {platform.system()}-{platform.machine()}, estimate: soon,\n"
            "  packages: [python=3.11, numpy=1.26],\n"
            "  command: ['{prefix}/bin/python'], variables: {}}"
        )
    return polynomial, "problem=t_cos"


def test_a_killed_a_doubled_and_a_damaged_set_up_all_end_usable(small_environment, tmp_path):
    backend, engines = job_for(small_environment).backend, tmp_path / "cache" / "engines"
    killed = start(*small_environment)
    wait_until(lambda: list(engines.glob("*/lib")), seconds=600)
    kill_tree(killed.pid)
    killed.communicate()
    assert not environment.is_ready(backend)

    both = [finish(process) for process in [start(*small_environment) for _ in range(2)]]
    assert ["exact (Y)" in done.out for done in both] == [True, True], both
    assert sum("step 1 of 2" in done.err for done in both) == 1

    next(engines.glob("*/lib/python3.11/site-packages/numpy/__init__.py")).write_text("garbage!")
    damaged, rebuilt = command(*small_environment), command(*small_environment)
    assert (damaged.status, rebuilt.status) == (1, 0)
    assert "damaged" in damaged.out
