"""How far a run is from the best that its problem allows."""

from __future__ import annotations

import functools

import moocore
import numpy as np
from problem import Array, Problem, Run
from scipy import optimize

# The reference point is this far beyond the true front's worst values, in widths of that front.
_MARGIN = 0.1
_GENERATIONS = 150
_CHILDREN = 4000


def least(problem: Problem, run: Run) -> float:
    """The best feasible value, or infinity if there is none."""
    return float(problem.feasible(run).min(initial=np.inf))


def above_optimum(problem: Problem, run: Run) -> float:
    return max(least(problem, run) - _optimum(problem), 0.0)


def missing_volume(problem: Problem, run: Run) -> float:
    """The share of the true front's hypervolume that the run lacks."""
    best, width, volume = _true_front(problem)
    return 1 - _hypervolume((problem.feasible(run) - best) / width) / volume


@functools.cache
def _optimum(problem: Problem) -> float:
    """By SLSQP from many starts, which takes thousands of evaluations."""
    starts = np.random.default_rng(0).random((100, problem.dimensions))
    scales = np.median(np.abs([problem.evaluate(start) for start in starts]), axis=0)

    def slack(x: Array) -> Array:
        return (problem.limits - np.array(problem.function(x)[1:])) / scales[1:] - 1e-10

    settings = {"bounds": [(0, 1)] * problem.dimensions, "constraints": {"type": "ineq", "fun": slack}, "tol": 1e-13}
    ends = [optimize.minimize(lambda x: problem.function(x)[0] / scales[0], x, **settings).x for x in starts]
    return least(problem, [problem.evaluate(end) for end in ends])


@functools.cache
def _true_front(problem: Problem) -> tuple[Array, Array, float]:
    """Its best values, its widths and its hypervolume, from mutating an archive of undominated points."""
    rng = np.random.default_rng(0)
    points = rng.random((_CHILDREN, problem.dimensions))
    for _ in range(_GENERATIONS):
        points = points[moocore.is_nondominated(np.array(problem.function(points.T)).T)]
        parents = points[rng.integers(len(points), size=_CHILDREN)]
        steps = rng.normal(size=parents.shape) * 10 ** rng.uniform(-3, -0.5, (_CHILDREN, 1))
        points = np.vstack([points, np.clip(parents + steps * (rng.random(parents.shape) < 0.5), 0, 1)])
    values = np.array(problem.function(points.T)).T
    front = values[moocore.is_nondominated(values)]
    best, width = front.min(axis=0), np.ptp(front, axis=0)
    return best, width, _hypervolume((front - best) / width)


def _hypervolume(values: Array) -> float:
    return float(moocore.hypervolume(values, ref=np.full(values.shape[1], 1 + _MARGIN)))
