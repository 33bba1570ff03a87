import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import runner
from adapters.contract import Request
from adapters.gplearn import Gplearn
from runner.config import job_for
from runner.engines.answers import check_answer
from runner.engines.conformance import check_backend
from runner.problems.sampling import Points
from runner.protocols.observations import Observations
from tests.support import diary, is_gone, start, wait_until

METHOD = """
from sklearn.linear_model import LinearRegression

class Line(LinearRegression):
    max_time = random_state = None

    def fit(self, X, y):
        print("told", self.max_time, self.random_state, len(X), abs(y.mean()) < 1e-9, self.prepared)
        return super().fit(X, y)

est = Line()
eval_kwargs = {"pre_train": lambda est, X, y: setattr(est, "prepared", "prepared")}

def model(est, X):
    return " + ".join([str(est.intercept_), *map("{}*{}".format, est.coef_, X.columns)])
"""


@pytest.mark.parametrize(
    "backend",
    [
        ["backend=operon", "backend.population_size=200"],
        ["backend=gplearn", "backend.population_size=300"],
        ["backend=nesymres_mini", "backend.beam=16"],
        ["backend=srbench", "backend.module=regressor.py"],
        ["backend=polynomial.yaml"],
    ],
    ids=lambda overrides: overrides[0],
)
def test_the_contract_suite(cli, polynomial, backend):
    Path("regressor.py").write_text(METHOD)
    done = cli("setup", *backend)
    assert (done.status, done.out.count(": ok ")) == (0, 5), done.out


def test_the_contract_suite_fails_a_poor_engine(faulty):
    checks = check_backend(job_for([faulty, "problem=s_cos"]).backend, print)
    assert [check.name for check in checks if not check.passed] == ["fits x0*x1 + x0"]


def test_an_srbench_method_gets_its_conventions_and_its_scaling_undone(folder):
    Path("regressor.py").write_text(METHOD)
    X = np.random.default_rng(0).uniform(10, 90, (50, 2))
    result = runner.run(
        *("backend.module=regressor.py", "backend.max_train_samples=30"),
        backend="srbench",
        seed=7,
        budget=9,
        truth="3*x0 - x1 + 500",
        data=(X, X @ [3, -1] + 500),
    )
    assert result.recovered
    assert "told 9 7 30 True prepared" in result.record.fit.log


@pytest.mark.parametrize("printed", ["sqrt(X1) + log(X1)", "np.sqrt(x[:,0]) + PLOG(x_0)"])
def test_an_srbench_formula_is_read_as_its_method_means_it(folder, printed):
    Path("regressor.py").write_text(
        "import numpy as np\n"
        "class Known:\n"
        "    def fit(self, X, y): pass\n"
        "    def predict(self, X): return np.sqrt(abs(X[:, 0])) + np.log(abs(X[:, 0]))\n"
        "est, eval_kwargs = Known(), dict(scale_x=False, scale_y=False, use_dataframe=False)\n"
        f"def model(est): return {printed!r}\n"
    )
    X = np.random.default_rng(0).uniform(-9, -1, (50, 2))
    y = np.sqrt(-X[:, 0]) + np.log(-X[:, 0])
    result = runner.run("backend.module=regressor.py", backend="srbench", data=(X, y))
    assert result.expression == "sqrt(abs(x0)) + log(abs(x0))"


@pytest.mark.parametrize("scale", [1e-14, 1e22])
def test_operon_fits_targets_of_any_size(folder, scale):
    x = np.linspace(1, 2, 40)
    options = "backend.generations=10", "backend.population_size=200"
    assert runner.run(*options, backend="operon", data=(x, scale * x**2)).metrics["test_r2"] > 0.999


def test_gplearns_protected_operators_are_spelt_out():
    X = np.random.default_rng(0).uniform(-0.01, 0.01, (60, 2))
    request = Request(X, np.log(np.abs(X[:, 0])) * (np.abs(X[:, 0]) > 1e-3), None, 0, 60)
    options = {"function_set": ["div", "log", "inv", "sqrt"], "generations": 2}
    found = check_answer(Gplearn(options, 1).fit(request), request)
    assert "where" in found.best.text()
    assert not found.notes


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        ("hang", "timeout", "no answer in 5.5 s"),
        ("raise", "crashed", "RuntimeError: out of ideas"),
        ("kill", "crashed", "killed by signal 9"),
        ("nonsense", "crashed", "returned 42"),
        ("code", "crashed", "formula is unusable"),
        ("lie", "crashed", "does not give the engine's own predictions"),
    ],
)
def test_a_fault_is_a_run_and_the_next_job_gets_a_new_worker(faulty, fault, status, cause):
    options = faulty, f"backend.fault={fault}", "backend.seeds=[0]", "problem=s_cos", "budget=0.5"
    failed, following = runner.run(*options), runner.run(*options, seed=1)
    assert cause in failed.record.fit.message
    assert "a line of the engine's log" in failed.record.fit.log
    assert following.recovered
    assert runner.load_results()[["status", "recovered"]].values.tolist() == [
        [status, 0],
        ["ok", 1],
    ]
    first, second = diary("fit")
    assert first != second
    assert not psutil.pid_exists(first)


def test_the_engine_stays_warm_and_start_up_is_not_fit_time(faulty):
    first, second = (runner.run(faulty, "backend.warm_up=2", problem="s_cos") for _ in range(2))
    assert first.metrics["startup_seconds"] > 2 > first.metrics["fit_seconds"]
    assert (len(diary("start")), len(set(diary("fit"))), second.status) == (1, 1, "ok")


def test_an_engines_children_die_with_a_killed_runner(faulty):
    process = start(faulty, "backend.fault=hang", "problem=s_cos")
    engine = psutil.Process(wait_until(lambda: diary("fit"))[0])
    family = [engine, *wait_until(engine.children)]
    process.kill()
    process.communicate()
    assert wait_until(lambda: all(map(is_gone, family)))


def test_another_interpreter_sees_none_of_the_runners_packages(cli, polynomial):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    done = cli(polynomial, "problem=t_cos", "backend.python=bare/bin/python")
    assert done.status == 1
    assert "No module named 'numpy'" in done.out


def test_engines_and_protocols_have_no_field_for_the_truth():
    assert set(inspect.signature(Request).parameters) == {"X", "y", "weights", "seed", "budget"}
    seen = set(inspect.signature(Observations).parameters)
    assert seen == {*inspect.signature(Points).parameters, "noise", "dimensions", "radians"}
