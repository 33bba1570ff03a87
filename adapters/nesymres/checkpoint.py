"""Finding a checkpoint and reading it without running any of it."""

import hashlib
import pickle
import re
from pathlib import Path

import torch
from torch import Tensor

from adapters.contract import Unavailable
from adapters.nesymres.network import BITS, Network, Sizes

# The authors' code loads through Lightning, which refuses a checkpoint without this.
LIGHTNING_STAMP = {"pytorch-lightning_version": "1.9.5"}
_CALLBACK = "pytorch_lightning.callbacks.model_checkpoint.ModelCheckpoint"


class _Callback:
    """Stands in for the one Lightning class that the authors' files name."""


def download(repository: str, filename: str) -> Path:
    import huggingface_hub

    if isinstance(cached := huggingface_hub.try_to_load_from_cache(repository, filename), str):
        return Path(cached)
    try:
        # One quick question first: the download retries for half a minute before it gives up.
        huggingface_hub.get_hf_file_metadata(
            huggingface_hub.hf_hub_url(repository, filename), timeout=5
        )
        return Path(huggingface_hub.hf_hub_download(repository, filename))
    except Exception as error:  # refusals, time-outs and a full disk all leave us without it
        raise Unavailable(
            f"cannot download {filename} from huggingface.co/{repository} "
            f"({type(error).__name__}). Fetch it elsewhere and pass backend.checkpoint=FILE, "
            "or use backend=nesymres_mini, this project's own small model"
        ) from error


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def load(path: Path, heads: int) -> Network:
    """The network of a checkpoint, with every size but `heads` read from its tensors."""
    try:
        weights = _read_weights(path)
        sizes = _sizes(weights, heads)
        network = Network(sizes)
        network.load_state_dict(weights)
    except (OSError, RuntimeError, LookupError, TypeError, AttributeError, ValueError) as error:
        raise Unavailable(
            f"{path} is cut short or is not a NeSymReS checkpoint ({error!r:.200}); fetch it again"
        ) from error
    if heads < 1 or sizes.width % heads:
        raise ValueError(f"a width of {sizes.width} cannot be split into {heads} heads")
    return network.eval().requires_grad_(False)


def _read_weights(path: Path) -> dict[str, Tensor]:
    with torch.serialization.safe_globals([(_Callback, _CALLBACK)]):
        try:
            content = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        except pickle.UnpicklingError as error:
            names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
            raise Unavailable(
                f"{path} holds objects that are not safe to load: {', '.join(names) or 'unnamed'}"
            ) from error
    weights: dict[str, Tensor] = content["state_dict"]
    return weights


def _sizes(weights: dict[str, Tensor], heads: int) -> Sizes:
    def count(pattern: str) -> int:
        return sum(bool(re.fullmatch(pattern, key)) for key in weights)

    return Sizes(
        width=weights["tok_embedding.weight"].shape[1],
        heads=heads,
        inducing_points=weights["enc.selfatt1.I"].shape[1],
        pooled_vectors=weights["enc.outatt.S"].shape[1],
        further_encoder_blocks=count(r"enc\.selfatt\.\d+\.I"),
        decoder_layers=count(r".*\.linear1\.weight"),
        feed_forward=len(weights["decoder_transfomer.layers.0.linear1.weight"]),
        tokens=len(weights["tok_embedding.weight"]),
        positions=len(weights["pos_embedding.weight"]),
        columns=weights["enc.selfatt1.mab0.fc_k.weight"].shape[1] // BITS,
    )
