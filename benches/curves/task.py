"""What is searched, and what a search has to show for its epochs."""

from __future__ import annotations

import collections
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

EPOCHS = 50
BUDGET = 1000
# A search's best error is noted once in this many epochs.
INTERVAL = 10

Params = Mapping[str, float]


@dataclass(frozen=True)
class Range:
    type: str
    min: float
    max: float
    log: bool = False

    def at(self, units: NDArray[np.float64]) -> NDArray[np.float64]:
        """The values at these shares of the way through it."""
        units = units.clip(0, 1)
        values = self.min * (self.max / self.min) ** units if self.log else self.min + (self.max - self.min) * units
        return values.round() if self.type == "int" else values


@dataclass(frozen=True)
class Task:
    name: str
    space: Mapping[str, Range]
    train: Callable[[Params, int], Iterator[float]]
    """The validation error after each epoch, for a point and a seed."""
    best: float
    """The least error that is known."""
    median: float
    """The least error of the median random point."""

    def regret(self, error: float) -> float:
        return (error - self.best) / (self.median - self.best)


@dataclass
class Result:
    trials: int = 0
    attempts: int = 0
    errors: list[float] = field(default_factory=list)
    """The least error of any epoch so far, after each `INTERVAL`."""
    winner: float = math.inf
    """The least error of a trial that has trained all its epochs."""


class Trainer:
    """Trains the trials of one search, and counts their epochs until the budget is spent."""

    def __init__(self, task: Task, seed: int) -> None:
        self.result = Result()
        self._task, self._seed = task, seed
        self._spent, self._least = 0, math.inf
        self._trials: dict[int, tuple[Iterator[float], list[float]]] = {}
        self._paid: collections.Counter[int] = collections.Counter()

    @property
    def has_budget(self) -> bool:
        return self._spent < BUDGET

    def curve(self, trial: int, params: Params, epochs: int) -> list[float]:
        """The errors of a trial's first epochs. They count only once they are paid for."""
        if trial not in self._trials:
            self._trials[trial] = (self._task.train(params, self._seed * BUDGET + len(self._trials)), [])
        training, curve = self._trials[trial]
        curve.extend(itertools.islice(training, max(epochs - len(curve), 0)))
        return curve[:epochs]

    def pay(self, trial: int, epochs: int) -> None:
        """Counts an attempt that took a trial from where it was to this epoch, as far as the budget goes."""
        _, curve = self._trials[trial]
        for error in curve[self._paid[trial] : epochs][: BUDGET - self._spent]:
            self._paid[trial] += 1
            self._spent += 1
            self._least = min(self._least, error)
            if self._spent % INTERVAL == 0:
                self.result.errors.append(self._least)
        self.result.trials = len(self._trials)
        self.result.attempts += 1
        if self._paid[trial] == EPOCHS:
            self.result.winner = min(self.result.winner, *curve)
