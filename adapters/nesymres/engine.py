"""NeSymReS from a checkpoint: propose skeletons, fit their constants, keep the least error."""

import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from adapters.contract import (
    CHECKED_ROWS,
    Answer,
    Candidate,
    Engine,
    Request,
    Unavailable,
    Unsupported,
)
from adapters.nesymres import checkpoint
from adapters.nesymres.constants import fit_constants
from adapters.nesymres.search import beam_search
from adapters.nesymres.vocabulary import VARIABLES, evaluate, skeleton, spell


def choose_device(wanted: str) -> str:
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if wanted == "auto":
        return next(device for device, found in present.items() if found)
    if not present[wanted]:
        raise Unavailable(f"PyTorch finds no {wanted} device here; use backend.device=cpu")
    return wanted


def padded_names(request: Request) -> list[str]:
    """What the model's three variables stand for. An absent one is fitted as 1."""
    if len(request.names) > len(VARIABLES):
        raise Unsupported(
            f"NeSymReS takes at most {len(VARIABLES)} inputs, not {len(request.names)}"
        )
    return request.names + ["1"] * (len(VARIABLES) - len(request.names))


class NeSymReS(Engine):
    largest_value = float(np.finfo(np.float32).max)

    def __init__(self, options: dict[str, Any], threads: int) -> None:
        super().__init__(options, threads)
        torch.set_num_threads(threads)
        self._device = choose_device(options["device"])
        self._path = path = Path(
            options.get("checkpoint") or checkpoint.download(options["repository"], options["file"])
        )
        self._network = checkpoint.load(path, options["heads"]).to(self._device)
        digest = checkpoint.digest(path)
        self._settings = {"device": self._device, "checkpoint_sha256": digest}
        self.version = f"{path.name} sha256:{digest[:12]}, torch {torch.__version__}"

    def fit(self, request: Request) -> Answer:
        deadline = time.monotonic() + request.budget
        names, rng = padded_names(request), np.random.default_rng(request.seed)
        ones = np.ones((len(request.y), len(VARIABLES) - len(request.names)))
        columns = torch.from_numpy(np.column_stack([request.X, ones]).T.copy()).unbind()
        checked, y = [column[:CHECKED_ROWS] for column in columns], torch.from_numpy(request.y)
        fitted = []
        for hypothesis in beam_search(self._network, request.X, request.y, self.options["beam"]):
            if not (words := skeleton(hypothesis.tokens)):
                continue
            starts = rng.standard_normal((self.options["restarts"], words.count("c")))
            constants, error = fit_constants(words, columns, y, starts)
            if math.isfinite(error):
                predictions = evaluate(words, checked, torch.from_numpy(constants).unbind())
                text = spell(words, names, constants.tolist())
                fitted.append((error, Candidate(text, predictions.expand(len(checked[0])).numpy())))
            if fitted and time.monotonic() > deadline:
                break
        if not fitted:
            raise Unsupported("no hypothesis of the beam is a formula that is finite on all points")
        _, best = min(fitted, key=lambda pair: pair[0])
        return Answer(best, [candidate for _, candidate in fitted], self._settings)
