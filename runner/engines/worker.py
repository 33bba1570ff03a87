"""One engine process: its messages, its log and its death."""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from adapters.contract import dumps, loads
from runner.engines.backend import EngineFailure
from runner.folders import ROOT

_LOG_BYTES = 200_000
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "JULIA")
# A process of its own, because a thread cannot run while Julia holds the interpreter's lock.
# Its input closes when the runner ends, however that happens.
_WATCHDOG = 'read -r _; kill -s KILL -- "-$1"; rm -rf "$2"'


class Worker:
    def __init__(
        self, adapter: str, threads: int, command: Sequence[str], variables: Mapping[str, str]
    ) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="phy-srbench-"))
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115  lives as long as the worker
        self._log_read = 0
        self._channel, theirs = socket.socketpair()
        # The tracking URI can hold a password, and the store holds the truth.
        private = (
            ("MLFLOW_",) if command == [sys.executable] else ("MLFLOW_", "PYTHONPATH", "PYTHONHOME")
        )
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(private)
        }
        limits = {f"{library}_NUM_THREADS": str(threads) for library in _THREAD_VARIABLES}
        with theirs:
            self._process = subprocess.Popen(
                [*command, ROOT / "adapters" / "serve.py", adapter, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                cwd=self._folder,
                env=inherited
                | limits
                | {"TMPDIR": str(self._folder), "PYTHONUNBUFFERED": "1", **variables},
                start_new_session=True,
            )
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "watchdog", str(self._process.pid), self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, message: object, seconds: float) -> Any:
        """The engine's reply, or EngineFailure."""
        deadline = time.monotonic() + seconds
        try:
            self._channel.settimeout(seconds)
            self._channel.sendall(dumps(message))
            reply = loads(self._receive(deadline))
        except TimeoutError:
            raise EngineFailure(
                "timeout", f"the engine gave no answer in {seconds:.3g} s"
            ) from None
        except (OSError, EOFError, ValueError):
            raise EngineFailure("crashed", self._cause_of_death()) from None
        if "status" in reply:
            raise EngineFailure(reply["status"], reply["message"])
        return reply["result"]

    def _receive(self, deadline: float) -> bytes:
        received = bytearray()
        while not received.endswith(b"\n"):
            if time.monotonic() > deadline:
                raise TimeoutError
            if select.select([self._channel], [], [], 0.1)[0]:
                if not (part := self._channel.recv(1 << 20)):
                    raise EOFError
                received += part
            elif not self.alive:  # its children may hold the socket open
                raise EOFError
        return bytes(received)

    def _cause_of_death(self) -> str:
        try:
            code = self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            return "the engine broke off the exchange"
        if code < 0:
            return f"the engine's process was killed by signal {-code}"
        last_words = self._unread().strip().rpartition("\n")[2]
        return f"the engine's process exited with status {code}: {last_words:.300}"

    def new_log(self) -> str:
        """The end of what the engine has printed since the last call."""
        text, self._log_read = self._unread(), os.fstat(self._log.fileno()).st_size
        return text

    def _unread(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        start = max(self._log_read, size - _LOG_BYTES)
        return os.pread(self._log.fileno(), size - start, start).decode(errors="replace")

    def close(self) -> None:
        self._watchdog.kill()
        self._watchdog.communicate()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._channel.close()
        self._log.close()
        shutil.rmtree(self._folder, ignore_errors=True)
