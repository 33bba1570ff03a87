"""Errors on points, and the distance between two formulas' trees."""

import numpy as np
import sympy
from apted import APTED
from apted.helpers import Tree

from runner.expressions import Array, Expr, Program
from runner.expressions.constants import gather
from runner.judge.tidy import Tidy
from runner.problems.sampling import Points


def errors(predicted: Array, points: Points) -> dict[str, float]:
    """A formula that is not finite at some point has an infinite error."""
    if not len(points):
        return {}
    with np.errstate(all="ignore"):
        gaps = np.where(np.isfinite(predicted), np.abs(predicted - points.y), np.inf)
        relative = (gaps / np.abs(points.y))[points.y != 0]
        found = {"mse": np.mean(gaps**2)}
        if np.ptp(points.y) > 0:
            size = np.abs(points.y).max()
            found["r2"] = 1 - np.mean((gaps / size) ** 2) / np.var(points.y / size)
    if len(relative):
        found |= {
            "median_relative_error": np.median(relative),
            "max_relative_error": relative.max(),
        }
    return {name: float(value) for name, value in found.items()}


def chi2_per_dof(predicted: Array, points: Points, fitted_constants: int) -> float | None:
    if points.errors is None or len(points) <= fitted_constants:
        return None
    with np.errstate(all="ignore"):
        pulls = np.where(np.isfinite(predicted), (predicted - points.y) / points.errors, np.inf)
        return float(np.sum(pulls**2) / (len(points) - fitted_constants))


def free_constants(formula: Expr, points: Points, names: list[str]) -> int:
    """How many of the formula's constants are independent on these points."""
    program = Program(gather(formula))
    values = program.trace(points[:1000].columns(names))
    slopes = program.sensitivities(values, program.constant_steps)
    with np.errstate(all="ignore"):
        directions = np.nan_to_num(slopes / np.linalg.norm(slopes, axis=1, keepdims=True))
    return int(np.linalg.matrix_rank(directions, tol=1e-10)) if len(slopes) else 0


def tree_distance(found: Tidy, truth: Tidy) -> float:
    """SRSD's normalised edit distance (Matsubara et al., 2024): all numbers are one label."""
    if found.symbolic is None or truth.symbolic is None:
        return 1.0
    trees = _tree(found.symbolic), _tree(truth.symbolic)
    size, other = _size(trees[1]), _size(trees[0])
    return (
        1.0 if other >= 2 * size else min(1.0, float(APTED(*trees).compute_edit_distance()) / size)
    )


def _tree(formula: sympy.Expr) -> Tree:
    if formula.is_number:
        return Tree("number")
    if formula.is_Symbol:
        return Tree(f"name {formula.name}")
    return Tree(formula.func.__name__, *map(_tree, formula.args))


def _size(tree: Tree) -> int:
    return 1 + sum(map(_size, tree.children))
