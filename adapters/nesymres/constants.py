"""The constants of a skeleton by BFGS, with all restarts advancing together."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from adapters.contract import Array
from adapters.nesymres.vocabulary import evaluate

Objective = Callable[[Array], tuple[Array, Array]]

# SciPy's defaults, which the authors use.
_GRADIENT_TOLERANCE = 1e-5
_SUFFICIENT_DECREASE = 1e-4
_EVALUATIONS = 200
_SHORTEST_STEP = 1e-10


def fit_constants(
    words: Sequence[str], columns: Sequence[Tensor], y: Tensor, starts: Array
) -> tuple[Array, float]:
    """The best constants found from the rows of `starts`, and their mean squared error."""

    def objective(points: Array) -> tuple[Array, Array]:
        constants = torch.tensor(points, requires_grad=True)
        predicted = evaluate(words, columns, constants[:, :, None].unbind(1))
        errors = (predicted - y).square().mean(-1).expand(len(points))
        slopes = torch.autograd.grad(errors.sum(), constants)[0] if points.size else constants
        return errors.detach().numpy().copy(), slopes.detach().numpy()

    with np.errstate(all="ignore"):
        points, errors = minimise(objective, starts)
    best = np.argmin(np.nan_to_num(errors, nan=np.inf, posinf=np.inf))
    return points[best], float(errors[best])


def minimise(objective: Objective, starts: Array) -> tuple[Array, Array]:
    """BFGS with backtracking. Each evaluation tries one step of every unfinished restart."""
    points, identity = starts.copy(), np.eye(starts.shape[1])
    values, slopes = objective(points)
    inverse = np.tile(identity, (len(points), 1, 1))
    lengths = np.minimum(1, 1 / np.linalg.norm(slopes, axis=1))
    for _ in range(_EVALUATIONS):
        steps = -lengths[:, None] * np.einsum("rij,rj->ri", inverse, slopes)
        steep = np.abs(slopes).max(axis=1, initial=0) > _GRADIENT_TOLERANCE
        moving = np.abs(steps).max(axis=1, initial=0) > _SHORTEST_STEP
        if not len(rows := np.flatnonzero(steep & moving & np.isfinite(values))):
            break
        steps = steps[rows]
        new_values, new_slopes = objective(points[rows] + steps)
        expected = np.sum(steps * slopes[rows], axis=1)
        good = new_values <= values[rows] + _SUFFICIENT_DECREASE * expected
        parabola = np.nan_to_num(-expected / (2 * (new_values - values[rows] - expected)))
        change = new_slopes - slopes[rows]
        curvature = np.sum(steps * change, axis=1)
        convex = good & (curvature > 0)
        # Where the error curves downwards BFGS learns nothing, so the step is lengthened instead.
        lengths[rows] = np.where(
            convex, 1, lengths[rows] * np.where(good, 3, parabola.clip(0.1, 0.5))
        )

        step = steps[convex, :, None] / curvature[convex, None, None]
        mixing = identity - step * change[convex, None, :]
        inverse[rows[convex]] = (
            mixing @ inverse[rows[convex]] @ mixing.transpose(0, 2, 1) + step * steps[convex, None]
        )
        points[rows[good]] += steps[good]
        values[rows[good]], slopes[rows[good]] = new_values[good], new_slopes[good]
    return points, values
