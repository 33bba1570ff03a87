"""What the tests share besides fixtures."""

import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import psutil

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
PROCESSES = ("moller", "bhabha", "emu", "mupp")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def documented(page, name):
    """The file that a page of the manual shows in a block that starts with its name."""
    text = (ROOT / "docs" / page).read_text()
    return re.search(rf"```\w+\n(# {re.escape(name)}\n.*?)```", text, re.DOTALL)[1]


def start(*arguments, **options):
    command = [sys.executable, "-m", "runner", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background jobs ignore Ctrl-C, and so would their children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return subprocess.Popen(command, start_new_session=True, **pipes, **options)


def finish(process):
    out, err = process.communicate(timeout=800)
    return Finished(process.returncode, out, err)


def command(*arguments, **options):
    """The command line, in a process of its own."""
    return finish(start(*arguments, **options))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def diary(event):
    """The process ids with which the faulty engine has noted an event."""
    lines = map(str.split, Path("diary").read_text().splitlines())
    return [int(line[1]) for line in lines if len(line) == 2 and line[0] == event]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill_tree(pid):
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def mlflow_server(store, artifacts, port):
    def answers():
        assert server.poll() is None
        with suppress(OSError):
            return urlopen(f"http://127.0.0.1:{port}/health", timeout=1).status == 200

    server = subprocess.Popen(
        [
            *("env", "MLFLOW_DISABLE_TELEMETRY=true", "MLFLOW_MODEL_CATALOG_URI="),
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false",
            *(sys.executable, "-m", "mlflow", "server", "--workers=1", "--host=127.0.0.1"),
            *(f"--port={port}", f"--backend-store-uri={store}"),
            f"--artifacts-destination={artifacts}",
        ],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        wait_until(answers)
        yield server
    finally:
        kill_tree(server.pid)
        server.wait()
