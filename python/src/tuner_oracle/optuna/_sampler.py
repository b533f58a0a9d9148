"""Answering `suggest_*` from the point that the oracle has chosen."""

from __future__ import annotations

import math
import random
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial

from .._labels import Labels
from ._storage import Storage

_COUNTERPARTS = {"TPESampler": "tpe", "GPSampler": "gp", "QMCSampler": "sobol", "RandomSampler": "random"}


def counterpart(sampler: BaseSampler | None) -> str | None:
    """The oracle's sampler that stands for one of Optuna's. Without one, Optuna's own chooses, in this process."""
    if sampler is None:
        return "auto"
    is_plain = type(sampler).__module__.startswith("optuna.") and not getattr(sampler, "_constraints_func", None)
    return _COUNTERPARTS.get(type(sampler).__name__) if is_plain else None


def seed_of(sampler: BaseSampler | None) -> int:
    """The same for samplers with the same seed, and otherwise random, as in Optuna."""
    if generator := getattr(sampler, "_rng", None):
        return int(generator.rng.randint(2**31))
    return int(getattr(sampler, "_seed", None) or random.SystemRandom().randrange(2**31))


class Sampler(BaseSampler):  # type: ignore[misc]
    """The oracle suggests a value for each parameter that any trial has had, within the widest of its ranges."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return {}

    def sample_relative(self, study: optuna.Study, trial: FrozenTrial, search_space: object) -> dict[str, Any]:
        return {}

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        assignment = self._storage.assignments[trial.number]
        # By the execution's seed, so that a trial that is run again draws the same.
        unit = random.Random(f"{assignment.seed} {param_name}").random()
        suggested, is_suggested = assignment.params.get(param_name), param_name in assignment.params
        if isinstance(param_distribution, CategoricalDistribution):
            choices = param_distribution.choices
            place = Labels(choices).place(suggested) if is_suggested else None
            return choices[int(unit * len(choices)) if place is None else place]
        widest = self._storage.status.spec["space"].get(param_name, {})
        if isinstance(suggested, (int, float)):
            if param_distribution.low <= suggested <= param_distribution.high:
                return _nearest(suggested, param_distribution)
            if widest.get("min", math.inf) <= suggested <= widest["max"] and widest["min"] < widest["max"]:
                # The same place in this trial's range. Its nearest end would get far more than its share.
                scale = math.log if widest["log"] else float
                unit = (scale(suggested) - scale(widest["min"])) / (scale(widest["max"]) - scale(widest["min"]))
        return _nearest(_at(unit, param_distribution), param_distribution)


def _at(unit: float, distribution: Any) -> float:
    """The number at a place from 0 to 1 along a range, on which each step owns the stretch nearest to it."""
    margin = (distribution.step or 0) / 2
    low, high = distribution.low - margin, distribution.high + margin
    return float(low * (high / low) ** unit if distribution.log else low + unit * (high - low))


def _nearest(number: float, distribution: Any) -> float:
    low, high, step = distribution.low, distribution.high, distribution.step
    if step and not distribution._contains(number):
        number = low + round((number - low) / step) * step
    number = round(number) if isinstance(distribution, IntDistribution) else float(number)
    return min(max(number, low), high)
