"""Functions with one objective, whose least value is 0.

BBOB is that of Hansen et al., "COCO: A Platform for Comparing Continuous Optimizers in a Black-Box Setting" (2021).
Every third of its 24 functions is held out, which takes some from each of its five groups.
"""

from __future__ import annotations

import cocoex
import numpy as np
from problem import Array, Problem


def bbob(number: int, dimensions: int) -> Problem:
    function = cocoex.BareProblem("bbob", number, dimensions, 1)
    least = function.best_value()
    return Problem(f"bbob-f{number}-{dimensions}d", dimensions, lambda x: [function(10 * x - 5) - least])


def off_centre(x: Array) -> Array:
    """The way from an optimum that is neither in the middle nor on a diagonal."""
    return x - 0.5 - 0.25 * np.sin(2.0 * np.arange(1, len(x) + 1))


def levy(x: Array) -> list[Array]:
    w = 1 + 5 * off_centre(x)
    inner = ((w[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2)).sum()
    return [np.sin(np.pi * w[0]) ** 2 + inner + (w[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)]


def styblinski_tang(x: Array) -> list[Array]:
    z = 10 * x - 5
    return [((z**4 - 16 * z**2 + 5 * z) / 2 + 39.16616570377142).sum()]


def griewank(x: Array) -> list[Array]:
    z = 1200 * off_centre(x)
    return [1 + (z**2).sum() / 4000 - np.cos(z / np.sqrt(np.arange(1, len(z) + 1))).prod()]


def schwefel(x: Array) -> list[Array]:
    z = 1000 * x - 500
    return [(418.9828872724338 - z * np.sin(np.sqrt(np.abs(z)))).sum()]


_BBOB = [bbob(number, (3, 5, 8)[number // 3 % 3]) for number in range(1, 25)]
HELD_OUT = _BBOB[2::3]
DEVELOPMENT = [
    *(problem for problem in _BBOB if problem not in HELD_OUT),
    Problem("levy8", 8, levy),
    Problem("styblinski8", 8, styblinski_tang),
    Problem("griewank8", 8, griewank),
    Problem("schwefel5", 5, schwefel),
]
