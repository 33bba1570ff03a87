"""gplearn, with its exact constants and its protected operators spelt out."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import gplearn
import numpy as np
from gplearn.genetic import SymbolicRegressor

from adapters.contract import Answer, Array, Candidate, Engine, Request

_GUARD = 0.001
_PLAIN = {
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({}*{})",
    "div": "({}/{})",
    "inv": "(1/{})",
    "log": "log(abs({}))",
    "sqrt": "sqrt(abs({}))",
}
# What these give where their last operand is within _GUARD of 0.
_PROTECTED = {"div": "1", "inv": "0", "log": "0"}


class Gplearn(Engine):
    version = gplearn.__version__
    takes_weights = True

    def fit(self, request: Request) -> Answer:
        deadline = time.monotonic() + request.budget
        ours = {"random_state": request.seed, "n_jobs": self.threads}
        model = SymbolicRegressor(**{**ours, **self.options})
        settings = model.get_params()
        champions = []
        # gplearn has no time limit, so it is run a generation at a time.
        for generation in range(1, settings["generations"] + 1):
            started = time.monotonic()
            model.set_params(generations=generation, warm_start=True)
            model.fit(request.X, request.y, sample_weight=request.weights)
            champions.append(model._program)
            now = time.monotonic()
            if (
                champions[-1].raw_fitness_ <= model.stopping_criteria
                or 2 * now - started > deadline
            ):
                break

        def candidate(program: Any) -> Candidate:
            with np.errstate(all="ignore"):
                text, _ = _spell(iter(program.program), request)
                return Candidate(text, program.execute(request.checked_rows))

        front: list[Any] = []
        for program in sorted(champions, key=lambda program: program.length_):
            if not front or program.raw_fitness_ < front[-1].raw_fitness_:
                front.append(program)
        return Answer(candidate(model._program), [candidate(member) for member in front], settings)


def _spell(nodes: Iterator[Any], request: Request) -> tuple[str, Array]:
    """The next subtree's text and values. A guard is written only where training points meet it."""
    node = next(nodes)
    if isinstance(node, (int, np.integer)):
        return request.names[node], request.X[:, node]
    if isinstance(node, float):
        return f"({float(node)!r})", np.full(len(request.y), node)
    texts, values = zip(*[_spell(nodes, request) for _ in range(node.arity)])
    text = (
        _PLAIN[node.name].format(*texts)
        if node.name in _PLAIN
        else f"{node.name}({', '.join(texts)})"
    )
    guarded = np.abs(values[-1]) <= _GUARD
    if node.name in _PROTECTED and guarded.all():
        text = _PROTECTED[node.name]
    elif node.name in _PROTECTED and guarded.any():
        text = f"where(abs({texts[-1]}) > {_GUARD}, {text}, {_PROTECTED[node.name]})"
    return text, node(*values)
