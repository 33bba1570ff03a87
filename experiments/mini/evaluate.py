"""The figures of the model card: python -m experiments.mini.evaluate."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch

import runner
from adapters.contract import Request
from adapters.nesymres.engine import NeSymReS
from adapters.nesymres.vocabulary import VARIABLES, evaluate, spell
from experiments.mini.formulas import Skeleton, example, skeletons
from experiments.mini.train import SEED, training_skeletons
from runner.config import job_for
from runner.files import options_in
from runner.problems.catalogue import build_problem
from runner.problems.problem import Problem

FORMULAS = 200


def unseen(seen: set[Skeleton]) -> Iterator[tuple[Problem, Request]]:
    """Random laws whose skeletons training never held, each with 100 points."""
    rng = np.random.default_rng(SEED + 1)
    for words in skeletons(SEED + 1):
        if words in seen or not (made := example(words, 100, rng)):
            continue
        names = [f"x{index}" for index, word in enumerate(VARIABLES) if word in words]
        X, y = made[0][:, : len(names)].double().numpy(), made[0][:, -1].double().numpy()
        ranges = {
            n: {"range": [float(x.min()), float(x.max())]} for n, x in zip(names, X.T, strict=True)
        }
        try:
            law = build_problem(
                "law", {"variables": ranges, "formula": spell(words, names, made[1].tolist())}
            )
        except runner.InputError:  # not finite on the whole box
            continue
        yield law, Request(X, y, None, 0, 60)


def by_chance(pool: list[Skeleton]) -> dict[str, int]:
    """For each of the paper's problems, the training formulas that are its law, with every
    constant at 1, -1, 1/2 or -1/2 and up to a factor."""
    counts = Counter(pool)
    choices = torch.tensor([1, -1, 0.5, -0.5], dtype=torch.float64)
    problems = [
        n for n in options_in("problem") if runner.load_problem(n).definition.suite == "paper"
    ]
    samples = [job_for([f"problem={name}"]).dataset().train[:4] for name in problems]
    X = np.vstack([np.pad(each.X, ((0, 0), (0, 3 - each.X.shape[1]))) for each in samples])
    y = torch.from_numpy(np.hstack([each.y for each in samples]))
    hits = torch.zeros(len(problems), dtype=torch.long)
    for words, count in counts.items():
        grid = torch.meshgrid([choices] * max(1, words.count("c")), indexing="ij")
        values = evaluate(
            words, torch.from_numpy(X).unbind(1), [axis.reshape(-1, 1) for axis in grid]
        )
        ratios = (values / y).reshape(-1, len(problems), 4)
        hits += count * ((ratios / ratios[..., :1] - 1).abs().amax(-1) < 1e-9).any(0)
    return dict(zip(problems, hits.tolist(), strict=True))


if __name__ == "__main__":
    pool = training_skeletons()
    print("by chance in training:", by_chance(pool), flush=True)
    engine = NeSymReS(job_for(["backend=nesymres_mini", "problem=s_cos"]).backend.options, 1)
    for name in ("s_cos", "t_cos", "u_cos"):
        trains = [
            job_for([f"problem={name}", f"seed={seed}"]).dataset().train for seed in range(10)
        ]
        answers = [engine.fit(Request(t.X, t.y, None, seed, 60)) for seed, t in enumerate(trains)]
        texts = [answer.best.expression.replace("x0", "E").replace("x1", "x") for answer in answers]
        print(
            name,
            Counter(runner.assess(runner.load_problem(name), t).status for t in texts),
            flush=True,
        )
    cases = islice(unseen(set(pool)), FORMULAS)
    verdicts = [runner.assess(law, engine.fit(request).best.expression) for law, request in cases]
    print("unseen:", Counter(verdict.status for verdict in verdicts))
