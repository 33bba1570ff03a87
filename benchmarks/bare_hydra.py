"""The least that a sweep can cost: a Hydra job that logs one MLflow run."""

import os
from pathlib import Path

import hydra
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from omegaconf import DictConfig

client = MlflowClient("sqlite:///mlflow.db")
Path("files").mkdir(exist_ok=True)
for name in "abc":
    Path("files", name).write_bytes(os.urandom(5000))


@hydra.main(version_base="1.3")
def job(config: DictConfig) -> None:
    run_id = client.create_run("0").info.run_id
    metrics = [Metric(f"m{index}", config.seed, 0, 0) for index in range(20)]
    client.log_batch(run_id, metrics, [Param(f"p{index}", "1") for index in range(30)])
    client.log_artifacts(run_id, "files")
    client.set_terminated(run_id)


if __name__ == "__main__":
    job()
