"""The earlier studies from which a search of a formula starts."""

from __future__ import annotations

import numpy as np
from formulas import bbob, levy
from fronts import network
from problem import Array, Problem

SOURCE_TRIALS = 60
COLD_TRIALS = 50
WARM_TRIALS = 80
_HARTMANN_DEPTHS = np.array([1.0, 1.2, 3.0, 3.2])
_HARTMANN_SHARPNESS = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
_HARTMANN_CENTRES = np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]) / 1e4


def hartmann(x: Array) -> list[Array]:
    distances = (_HARTMANN_SHARPNESS * (x - _HARTMANN_CENTRES) ** 2).sum(axis=1)
    return [3.86278 - _HARTMANN_DEPTHS @ np.exp(-distances)]


def related(problem: Problem) -> Problem:
    """Each parameter's optimum is moved by 5% of its range, and the scores have another scale."""
    shift = 0.05 * (-1.0) ** np.arange(problem.dimensions)
    return Problem(f"{problem.name}-related", problem.dimensions, lambda x: [3 * problem.function(x + shift)[0] + 7])


def misleading(problem: Problem) -> Problem:
    """Its best points are the problem's worst."""
    return Problem(f"{problem.name}-misleading", problem.dimensions, lambda x: [-problem.function(x)[0]])


DEVELOPMENT = [
    Problem("hartmann3", 3, hartmann),
    Problem("levy5", 5, levy),
    # The least error of the made-up network.
    Problem("network", 5, lambda x: [network(x)[0] - 0.0771]),
    bbob(8, 4),
    bbob(14, 6),
]
HELD_OUT = [bbob(6, 4), bbob(9, 3), bbob(18, 5), bbob(21, 4)]
