"""Our NeSymReS beside the authors' code: the same weights, 500 points, beam 32 and one core.

Run it in the authors' interpreter, so that both sides have the same PyTorch.
"""

import argparse
import io
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from adapters.contract import Request
from adapters.nesymres import checkpoint
from adapters.nesymres.engine import NeSymReS
from adapters.nesymres.network import Network, Sizes
from adapters.nesymres.search import beam_search
from adapters.nesymres.upstream import Upstream

MINI = Path(__file__).parent.parent / "adapters/nesymres/mini.ckpt"
FULL = Sizes(512, 8, 50, 10, 5, 5, 512)
OPTIONS = {"device": "cpu", "heads": 8, "beam": 32, "restarts": 10}


def timed(action: Any, *arguments: object) -> tuple[float, Any]:
    started = time.perf_counter()
    with redirect_stdout(io.StringIO()):
        result = action(*arguments)
    return time.perf_counter() - started, result


def compare(path: Path, clone: str, request: Request, whole_fit: bool) -> None:
    options = {**OPTIONS, "checkpoint": path, "clone": clone}
    ours, theirs = NeSymReS(options, 1), Upstream(options, 1)
    our_search, found = timed(beam_search, checkpoint.load(path, 8), request.X, request.y, 32)
    # Their search cannot be called alone, so its hypotheses are caught on the way to BFGS.
    with patch("nesymres.architectures.bfgs.bfgs", return_value=("0", [], 0.0, "0")) as bfgs:
        their_search, _ = timed(theirs.fit, request)
    same = [each.args[0].tolist() for each in bfgs.call_args_list] == [h.tokens for h in found]
    print(f"{path.name}: the same hypotheses: {same}")
    print(f"  the search: {our_search:.2f} s against {their_search:.2f} s")
    if whole_fit:
        (short, answer), (long, reference) = timed(ours.fit, request), timed(theirs.fit, request)
        print(f"  a whole fit: {short:.2f} s against {long:.0f} s, {long / short:.0f} times")
        print(f"ours {answer.best.expression}\ntheirs {reference.best.expression}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    clone = parser.parse_args().clone
    X = np.random.default_rng(0).uniform(0.5, 4, (500, 2))
    request = Request(X, 1.7 * X[:, 0] * np.sin(X[:, 1]) + X[:, 1], None, 0, 3600)
    compare(MINI, clone, request, whole_fit=True)
    with tempfile.TemporaryDirectory() as folder:
        torch.manual_seed(0)
        content = {**checkpoint.LIGHTNING_STAMP, "state_dict": Network(FULL).state_dict()}
        torch.save(content, path := Path(folder, "random.ckpt"))
        compare(path, clone, request, whole_fit=False)
