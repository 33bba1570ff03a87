"""The `setup` command."""

from runner.cli.terminal import stages
from runner.config import job_for, quoted
from runner.engines import environment
from runner.engines.conformance import check_backend


def setup_command(backends: list[str], rebuild: bool) -> int:
    """`backends` holds names, and overrides that apply to each of them."""
    overrides = [text for text in backends if "=" in text]
    choices = [[f"backend={quoted(name)}"] for name in backends if "=" not in name]
    # Any problem will do: only the job's backend is used.
    jobs = [job_for([*choice, "problem=s_cos", *overrides]) for choice in choices or [[]]]
    failed = False
    for backend in (job.backend for job in jobs):
        if rebuild:
            environment.discard(backend)
        with stages() as announce:
            checks = check_backend(backend, announce)
        for check in checks:
            outcome = "ok" if check.passed else "FAILED"
            print(f"{backend.name}: {outcome:<6} {check.name}: {check.detail}")
            failed |= not check.passed
    return int(failed)
