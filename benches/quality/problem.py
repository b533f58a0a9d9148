"""What all parts of the benchmark share: a problem, a run, and how two regrets compare."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Optional

import numpy as np
from numpy.typing import NDArray

TRIALS = 100

Array = NDArray[np.float64]
Run = list[Optional[list[float]]]
"""The values of each trial in order, or `None` where it failed."""


@dataclass(frozen=True)
class Problem:
    """A function on the unit cube. It gives its objectives, to minimise, then its constrained metrics. NaN fails."""

    name: str
    dimensions: int
    function: Callable[[Array], Sequence[Array]]
    objectives: int = 1
    limits: tuple[float, ...] = ()
    """The most that each constrained metric may be."""

    def evaluate(self, point: Sequence[float]) -> list[float] | None:
        values = [float(value) for value in self.function(np.array(point))]
        return None if np.isnan(values).any() else values

    def feasible(self, run: Run) -> Array:
        """The objectives of the trials that neither failed nor broke a limit."""
        rows = np.array([row for row in run if row]).reshape(-1, self.objectives + len(self.limits))
        return rows[(rows[:, self.objectives :] <= self.limits).all(axis=1), : self.objectives]


def scaled(x: Array, *ranges: tuple[float, float]) -> list[Array]:
    """Maps each coordinate to its range."""
    return [low + (high - low) * unit for unit, (low, high) in zip(x, ranges)]


def floor(random_regret: float) -> float:
    """Digits beyond a thousandth of random search's regret are of no use, and earn nothing."""
    return random_regret / 1000 if np.isfinite(random_regret) else 0.0


def geometric_mean(ratios: Sequence[float]) -> float:
    return float(np.exp(np.mean(np.log(ratios))))
