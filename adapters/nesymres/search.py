"""The authors' beam search, with cached keys and values and an early stop that keeps its result."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from adapters.contract import Array
from adapters.nesymres.network import Network
from adapters.nesymres.vocabulary import END, START


class Hypothesis(NamedTuple):
    score: float
    tokens: list[int]


def table(X: Array, y: Array, columns: int) -> Tensor:
    """Absent inputs are zero columns between the given ones and y."""
    absent = np.zeros((len(y), columns - 1 - X.shape[1]))
    return torch.from_numpy(np.column_stack([X, absent, y]).astype(np.float32))


@torch.inference_mode()
def beam_search(network: Network, X: Array, y: Array, width: int) -> list[Hypothesis]:
    """The best `width` sequences, best first, each with its start token and without its end."""
    memory = network.encode(table(X, y, network.sizes.columns)[None])
    device, last = network.fc_out.weight.device, network.sizes.positions - 1
    live, sums, past = torch.tensor([[START]], device=device), torch.zeros(1, device=device), None
    pool: list[Hypothesis] = []
    for length in range(1, last + 1):
        predicted, past = network.decode(live, memory, past)
        totals = (sums[:, None] + predicted[:, -1]).flatten()
        best, pairs = totals.topk(min(2 * width, len(totals)))
        kept = []
        for rank, (total, pair) in enumerate(zip(best.tolist(), pairs.tolist(), strict=True)):
            parent, token = divmod(pair, network.sizes.tokens)
            if token == END or length == last:
                pool.append(Hypothesis(total / length, live[parent].tolist()))
            else:
                kept.append(rank)
            if len(kept) == width:
                break
        pool = sorted(pool, key=lambda hypothesis: -hypothesis.score)[:width]
        # Sums only fall, so nothing live can score above its sum over the greatest length.
        if not kept or (len(pool) == width and best[kept[0]] / last <= pool[-1].score):
            break
        parents, tokens = pairs[kept] // network.sizes.tokens, pairs[kept] % network.sizes.tokens
        live, sums = torch.column_stack([live[parents], tokens]), best[kept]
        past = [(keys[parents], values[parents]) for keys, values in past]
    return pool
