"""Phy-SRBench: symbolic regression on high-energy-physics problems.

Each name is imported at its first use, so that `import runner` is quick and loads no engine.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from runner.api import load_results, run
    from runner.errors import InputError, StoreError
    from runner.judge.verdict import Verdict, assess
    from runner.problems.catalogue import load_problem
    from runner.problems.problem import Problem
    from runner.result import Result

_HOMES = {
    "InputError": "errors",
    "Problem": "problems.problem",
    "Result": "result",
    "StoreError": "errors",
    "Verdict": "judge.verdict",
    "assess": "judge.verdict",
    "load_problem": "problems.catalogue",
    "load_results": "api",
    "run": "api",
}
__all__ = [
    "InputError",
    "Problem",
    "Result",
    "StoreError",
    "Verdict",
    "assess",
    "load_problem",
    "load_results",
    "run",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'runner' has no attribute {name!r}")
    return getattr(import_module(f"runner.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
