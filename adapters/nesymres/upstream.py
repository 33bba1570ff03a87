"""The authors' own package, unchanged, as the reference. Needs their clone and interpreter."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from adapters.contract import Answer, Candidate, Request, Unavailable
from adapters.nesymres.engine import NeSymReS, padded_names
from adapters.nesymres.network import Sizes
from adapters.nesymres.vocabulary import VARIABLES


class Upstream(NeSymReS):
    def __init__(self, options: dict[str, Any], threads: int) -> None:
        example = Path(options["clone"]) / "jupyter" / "100M"
        if not example.is_dir():
            raise Unavailable(
                f"{options['clone']} is no clone of NeuralSymbolicRegressionThatScales"
            )
        super().__init__(options, threads)
        sys.dont_write_bytecode = True
        sys.path.insert(0, str(Path(options["clone"]) / "src"))
        try:
            from nesymres.architectures.model import Model
            from nesymres.dclasses import BFGSParams, FitParams
            from omegaconf import OmegaConf
        except (ImportError, ValueError) as error:
            raise Unavailable(
                f"the authors' package does not import ({error}); "
                "backend.python= must be a Python 3.10 that has its dependencies"
            ) from error
        architecture = OmegaConf.load(example / "config.yaml").architecture
        architecture.update(_their_sizes(self._network.sizes))
        self.model = Model.load_from_checkpoint(self._path, map_location="cpu", cfg=architecture)
        self.model.eval().to(self._device)
        words = json.loads((example / "eq_setting.json").read_text())
        shared = ("word2id", "una_ops", "bin_ops", "total_variables", "total_coefficients")
        self.parameters = FitParams(
            **{key: words[key] for key in (*shared, "rewrite_functions")},
            id2word={int(token): word for token, word in words["id2word"].items()},
            bfgs=BFGSParams(n_restarts=options["restarts"]),
            beam_size=options["beam"],
        )

    def fit(self, request: Request) -> Answer:
        names = dict(zip(VARIABLES, padded_names(request), strict=True))
        np.random.seed(request.seed)  # noqa: NPY002  their restarts draw from the global generator
        X, y = (torch.tensor(values, dtype=torch.float32) for values in (request.X, request.y))
        output = self.model.fitfunc(X, y, cfg_params=self.parameters)

        def candidate(formula: object) -> Candidate:
            text = str(formula)
            for variable, name in names.items():
                text = text.replace(variable, name)
            return Candidate(text)

        [best] = output["best_bfgs_preds"]
        return Answer(candidate(best), [*map(candidate, output["all_bfgs_preds"])], self._settings)


def _their_sizes(sizes: Sizes) -> dict[str, int]:
    return {
        "dim_hidden": sizes.width,
        "num_heads": sizes.heads,
        "num_inds": sizes.inducing_points,
        "num_features": sizes.pooled_vectors,
        "n_l_enc": sizes.further_encoder_blocks,
        "dec_layers": sizes.decoder_layers,
        "dec_pf_dim": sizes.feed_forward,
    }
