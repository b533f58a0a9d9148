"""An XGBoost callback that reports, checkpoints and resumes training."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import xgboost

from ._environment import metrics_file, restore
from ._report import check_interval, report
from ._stop import should_stop

__all__ = ["TunerCallback"]

_FILE = "model.ubj"


class TunerCallback(xgboost.callback.TrainingCallback):  # type: ignore[misc]
    """Reports each round as a step, saves the booster, and resumes where an earlier attempt ended.

    Metrics have the names that XGBoost prints, such as `validation_0-logloss`. Outside the tuner it does nothing.

    Args:
        rounds: The `num_boost_round` or `n_estimators` of the training, which XGBoost does not tell a callback.
        checkpoint_every: Rounds between checkpoints.
    """

    def __init__(self, rounds: int, *, checkpoint_every: int = 1) -> None:
        super().__init__()
        check_interval(checkpoint_every)
        self._rounds, self._checkpoint_every = rounds, checkpoint_every
        self._done = 0

    def before_training(self, model: Any) -> Any:
        self._done = 0
        if (checkpoint := restore()) and isinstance(model, xgboost.Booster):
            # A model's file has no training parameters, and loading it resets some.
            config = model.save_config()
            model.load_model(checkpoint.path / _FILE)
            model.load_config(config)
            self._done = checkpoint.step
        return model

    def before_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        return metrics_file() is not None and (self._done >= self._rounds or should_stop())

    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        self._done += 1
        # `cv` gives a mean with its deviation, and has no one booster to save.
        latest = {f"{data}-{name}": log[-1] for data, logs in evals_log.items() for name, log in logs.items()}
        metrics = {name: value[0] if isinstance(value, tuple) else value for name, value in latest.items()}
        is_due = self._done % self._checkpoint_every == 0 or self._done == self._rounds

        def save(folder: Path) -> None:
            model.save_model(folder / _FILE)

        report(metrics, step=self._done, save=save if is_due and isinstance(model, xgboost.Booster) else None)
        return False
