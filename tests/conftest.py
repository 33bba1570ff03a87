import os
import shutil
from pathlib import Path

import pytest

from runner import folders
from runner.cli import main
from runner.tracking import Store
from tests.support import ROOT, Finished, documented

USERS_CACHE = folders.cache()


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "mlflow.db"
    assert list(Store(f"sqlite:///{path}")._client.search_experiments())
    return path


@pytest.fixture
def folder(tmp_path, monkeypatch, empty_store):
    """The user's folder, with an awkward name, a store and a cache of its own."""
    here = tmp_path / "mes données 100%"
    here.mkdir()
    shutil.copy(empty_store, here)
    monkeypatch.chdir(here)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setenv("PHY_SRBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    return here


@pytest.fixture
def pysr_cache(folder, monkeypatch):
    """PySR's environment takes minutes to build, so it is the user's own."""
    monkeypatch.setenv("PHY_SRBENCH_CACHE", str(USERS_CACHE))


@pytest.fixture
def cli(folder, capsys):
    """The command line, in this process."""

    def call(*arguments):
        status = main(list(map(str, arguments)))
        return Finished(status, *capsys.readouterr())

    return call


@pytest.fixture
def polynomial(folder):
    """The adapter that the manual shows: a real engine that answers at once."""
    for name in ("polynomial.py", "polynomial.yaml"):
        Path(name).write_text(documented("own-engine.md", name))
    return "backend=polynomial.yaml"


@pytest.fixture
def faulty(folder):
    adapter, diary = ROOT / "tests/engines/faulty.py", folder / "diary"
    diary.touch()
    Path("faulty.yaml").write_text(
        f"adapter: '{adapter}:Faulty'\ndiary: '{diary}'\nfault:\nseeds:\npause:\nwarm_up:\n"
    )
    return "backend=faulty.yaml"
