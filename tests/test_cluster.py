"""A sweep through Slurm into an MLflow server on PostgreSQL. .ci/services starts them."""

import os
import subprocess

import pytest

import runner
from tests.support import command, free_port, mlflow_server


@pytest.mark.skipif("TEST_POSTGRES_URI" not in os.environ, reason="needs Slurm and PostgreSQL")
def test_a_sweep_on_slurm_logs_to_a_shared_server_and_resumes(polynomial, tmp_path, monkeypatch):
    port, experiment = free_port(), f"slurm-{os.getpid()}"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    sweep = [
        *("-m", "hydra/launcher=submitit_slurm", "hydra.launcher.timeout_min=5"),
        *(polynomial, "problem=s_cos,t_cos,emu_cos", f"experiment={experiment}"),
    ]
    with mlflow_server(os.environ["TEST_POSTGRES_URI"], tmp_path / "artifacts", port):
        done = command(*sweep)
        assert done.status == 0, done
        assert sorted(runner.load_results(experiment)["verdict"]) == ["exact", "exact", "wrong"]
        assert "3 already finished" in command(*sweep).err
    assert (
        len(subprocess.check_output(["squeue", "--states=all", "--array", "-h"]).splitlines()) >= 3
    )
