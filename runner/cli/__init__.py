"""Dispatch. Each command imports only what it needs, so that the small ones answer at once."""

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence

from runner.errors import InputError, StoreError, unknown

_USAGE = """\
Phy-SRBench: symbolic regression on high-energy-physics problems.

Jobs, with Hydra's overrides:
  python -m runner backend=pysr problem=bhabha_stu
  python -m runner backend=pysr problem=bhabha_stu protocol=physics seed=3 budget=60 noise=0.01
  python -m runner -m backend=pysr,operon problem=s_cos,t_cos 'seed=range(5)'
  python -m runner -cn table3
  python -m runner backend=pysr data=points.csv target=dsigma

Commands, each with its own --help:
  list                        problems, backends, protocols and studies
  judge PROBLEM EXPRESSION    a verdict with its reason
  report [EXPERIMENT]         tables, figures and index.html
  rejudge [EXPERIMENT]        new verdicts for stored runs, with no refit
  export PROBLEM --out FILE   a problem's points as CSV
  setup [BACKEND ...]         prepare and check engines ahead of time
"""
_MODULES = {
    "list": "listing",
    "judge": "judging",
    "report": "stored",
    "rejudge": "stored",
    "export": "exporting",
    "setup": "preparing",
}


def main(arguments: Sequence[str]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        command = arguments[0] if arguments and arguments[0] in _MODULES else None
        options = vars(_parse(command, arguments[1:] if command else arguments))
        module = importlib.import_module(f"runner.cli.{_MODULES[command] if command else 'jobs'}")
        return int(getattr(module, f"{command or 'jobs'}_command")(**options) or 0)
    except (InputError, StoreError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("interrupted; what had finished is kept", file=sys.stderr)
        return 130


def _parse(command: str | None, arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        f"python -m runner {command or ''}".strip(),
        description=None if command else _USAGE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    match command:
        case "judge":
            add("problem", help="a name, or a YAML file")
            add("expression", help="a formula in the problem's inputs")
        case "export":
            add("problem", help="a name, or a YAML file")
            add("--out", required=True, metavar="FILE")
        case "report" | "rejudge":
            add("experiment", nargs="?", help="default: all")
            if command == "report":
                add("--out", default="report", metavar="DIR", help="default: report")
        case "setup":
            add("backends", nargs="*", metavar="BACKEND", help="names or YAML files; default: pysr")
            add("--rebuild", action="store_true", help="build a pinned environment anew")
        case None:
            add(
                "-m",
                "--multirun",
                action="store_true",
                help="run a sweep, and resume it if run again",
            )
            add(
                "-cn",
                "--config-name",
                default="config",
                metavar="STUDY",
                help="a study from experiments/",
            )
            add("-cd", "--config-dir", metavar="DIR", help="a folder with more configs")
            add("-c", "--cfg", choices=["job"], help="show the resolved options and stop")
    if command in (None, "judge", "export"):
        add(
            "overrides",
            nargs="*",
            default=[],
            metavar="name=value",
            help="such as noise=0.01 or sampling=paper",
        )
    if not arguments and not command:
        arguments = ["--help"]
    if command == "judge":  # argparse takes "-E**2" for a flag, but not with a space in front
        arguments = [
            f" {a}" if a.startswith("-") and a not in ("-h", "--help", "--") else a
            for a in arguments
        ]
    elif arguments and not command and arguments[0].isalpha():
        raise unknown("command", arguments[0], _MODULES)
    return parser.parse_intermixed_args(arguments)
