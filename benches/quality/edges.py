"""Problems whose scores improve right up to a region in which trials fail. The least value that succeeds is 0."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from formulas import off_centre
from problem import Array, Problem


def edge(name: str, dimensions: int, load: Callable[[Array], Array], limit: float, used: int) -> Problem:
    """The first `used` parameters make up a load, which is better the higher it is, and fails above `limit`."""

    def function(x: Array) -> list[Array]:
        slack = limit - load(x[:used])
        return [np.where(slack < 0, np.nan, slack + (off_centre(x)[used:] ** 2).sum())]

    return Problem(name, dimensions, function)


DEVELOPMENT = [
    edge("plane3", 3, np.sum, 1.3, used=2),
    edge("wall4", 4, np.sum, 0.85, used=1),
    edge("product6", 6, np.prod, 0.3, used=3),
]
HELD_OUT = [
    edge("wall2", 2, np.sum, 0.7, used=1),
    edge("ball5", 5, np.linalg.norm, 1.2, used=3),
    edge("plane8", 8, np.sum, 2.5, used=4),
]
