"""The `setup` command."""

from runner.cli.terminal import stages
from runner.config import job_for, quoted
from runner.engines import environment
from runner.engines.conformance import check_backend


def setup_command(backends: list[str], rebuild: bool) -> int:
    overrides = [text for text in backends if "=" in text]
    names = [text for text in backends if "=" not in text] or ["pysr"] * (
        not any(t.startswith("backend=") for t in overrides)
    )
    choices = [[f"backend={quoted(name)}"] for name in names] or [[]]
    # Any problem will do: only the backend of the job is used.
    chosen = [job_for([*choice, "problem=s_cos", *overrides]).backend for choice in choices]
    failed = False
    for backend in chosen:
        if rebuild:
            environment.discard(backend)
        with stages() as announce:
            checks = check_backend(backend, announce)
        for check in checks:
            print(
                f"{backend.name}: {'ok    ' if check.passed else 'FAILED'} {check.name}: {check.detail}"
            )
        failed |= not all(check.passed for check in checks)
    return int(failed)
