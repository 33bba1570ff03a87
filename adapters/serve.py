"""The worker's loop: python serve.py ADAPTER SOCKET. What the engine prints goes to its log."""

from __future__ import annotations

import importlib
import os
import socket
import sys
import traceback
import types
from pathlib import Path
from typing import Any


def serve(adapter: str, descriptor: int) -> None:
    from adapters.contract import Request, Unavailable, Unsupported, dumps, loads

    os.set_inheritable(descriptor, False)
    channel = socket.socket(fileno=descriptor).makefile("rwb")
    for line in channel:
        message = loads(line)
        reply: dict[str, Any]
        try:
            if "options" in message:
                engine = _engine_class(adapter)(message["options"], message["threads"])
                engine.warm_up(message["weighted"])
                traits = ("version", "takes_weights", "largest_value")
                reply = {"result": {trait: getattr(engine, trait) for trait in traits}}
            else:
                reply = {"result": engine.fit(Request(**message))}
        except Unsupported as reason:
            reply = {"status": "unsupported", "message": str(reason)}
        except (Unavailable, ImportError) as reason:
            traceback.print_exc()
            reply = {"status": "unavailable", "message": str(reason)}
        except Exception as error:
            traceback.print_exc()
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}, line {frame.lineno}"
            reply = {"status": "crashed", "message": f"{type(error).__name__}: {error} ({place})"}
        sys.stdout.flush()
        sys.stderr.flush()
        channel.write(dumps(reply))
        channel.flush()


def _engine_class(adapter: str) -> Any:
    from adapters.loading import load_file

    source, _, name = adapter.rpartition(":")
    is_file = source.endswith(".py")
    return getattr(load_file(Path(source)) if is_file else importlib.import_module(source), name)


def _expose_adapters_alone() -> None:
    """On sys.path, this folder would shadow PySR, and its parent leak the runner's packages."""
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if entry and Path(entry).resolve() != folder]
    package = sys.modules["adapters"] = types.ModuleType("adapters")
    package.__path__ = [str(folder)]


if __name__ == "__main__":
    _expose_adapters_alone()
    serve(sys.argv[1], int(sys.argv[2]))
