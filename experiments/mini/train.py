"""Train the mini checkpoint on one core: python -m experiments.mini.train OUT."""

import argparse
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from adapters.nesymres.checkpoint import LIGHTNING_STAMP
from adapters.nesymres.network import Network, Sizes
from adapters.nesymres.vocabulary import END, PAD, START, WORDS
from experiments.mini.formulas import Skeleton, example, skeletons

SIZES = Sizes(
    width=128,
    heads=8,
    inducing_points=16,
    pooled_vectors=8,
    further_encoder_blocks=2,
    decoder_layers=3,
    feed_forward=256,
)
SEED = 0
SKELETONS = 150_000
BATCH = 64
POINTS = (24, 32, 48, 64)
LEARNING_RATE = 1e-3
WARM_UP_STEPS = 300
REPORT_EVERY = 500


def training_skeletons() -> list[Skeleton]:
    return list(islice(skeletons(SEED), SKELETONS))


def batches(pool: list[Skeleton], rng: np.random.Generator) -> Iterator[tuple[Tensor, Tensor]]:
    """Tables and token targets. Sorting a few batches by length saves padding."""
    while True:
        points = int(rng.choice(POINTS))
        drawn: list[tuple[Tensor, Tensor]] = []
        while len(drawn) < 2 * BATCH:
            words = pool[rng.integers(len(pool))]
            if made := example(words, points, rng):
                drawn.append((made[0], torch.tensor([START, *map(WORDS.index, words), END])))
        drawn.sort(key=lambda pair: len(pair[1]))
        for batch in (drawn[:BATCH], drawn[BATCH:]):
            tables, targets = zip(*batch, strict=True)
            yield torch.stack(tables), torch.nn.utils.rnn.pad_sequence(list(targets), True, PAD)


def train(pool: list[Skeleton], steps: int, out: Path) -> None:
    torch.manual_seed(SEED)
    network = Network(SIZES)
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, (0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP_STEPS, 1, 2 * (1 - step / steps))
    )
    started, losses = time.monotonic(), []
    data = islice(batches(pool, np.random.default_rng(SEED)), steps)
    for step, (tables, targets) in enumerate(data, start=1):
        predicted, _ = network.decode(targets[:, :-1], network.encode(tables))
        loss = functional.nll_loss(predicted.transpose(1, 2), targets[:, 1:], ignore_index=PAD)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % REPORT_EVERY == 0 or step == steps:
            minutes, recent = (time.monotonic() - started) / 60, np.mean(losses[-REPORT_EVERY:])
            print(f"step {step}  {minutes:.1f} min  loss {recent:.4f}", flush=True)
            weights = {name: tensor.half() for name, tensor in network.state_dict().items()}
            torch.save({**LIGHTNING_STAMP, "state_dict": weights}, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=18_000)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    train(training_skeletons(), arguments.steps, arguments.out)
