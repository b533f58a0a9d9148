"""A LightGBM callback that reports and checkpoints each round."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import lightgbm

from ._environment import metrics_file, restore
from ._report import check_interval, report
from ._stop import should_stop

__all__ = ["TunerCallback"]

_FILE = "model.txt"


class TunerCallback:
    """Reports each round as a step, and saves the booster. Outside the tuner it does nothing.

    Metrics are named as in `valid_0-l2`. To resume, pass `init_model=callback.checkpoint` to `train` or `fit`.

    Args:
        checkpoint_every: Rounds between checkpoints.
    """

    # Before `early_stopping`, which ends the round by an exception.
    order = 25

    def __init__(self, *, checkpoint_every: int = 1) -> None:
        check_interval(checkpoint_every)
        self._checkpoint_every, resumed = checkpoint_every, restore()
        self.checkpoint = str(resumed.path / _FILE) if resumed else None
        """The model to resume from, if there is one."""

    def __call__(self, env: Any) -> None:
        if not metrics_file():
            return
        if self.checkpoint and env.begin_iteration == 0:
            raise RuntimeError("this execution has a checkpoint; train with `init_model=callback.checkpoint`")
        # LightGBM adds all its rounds to those of `init_model`.
        earlier = 0 if self.checkpoint else env.begin_iteration
        step, last = env.iteration + 1, earlier + env.end_iteration - env.begin_iteration
        if step > last:
            # The checkpoint was of the last round, and LightGBM cannot train none.
            env.model.rollback_one_iter()
            raise lightgbm.callback.EarlyStopException(last - 1, env.evaluation_result_list)
        metrics = {f"{data}-{name}": value for data, name, value, *_ in env.evaluation_result_list}
        # `cv` has no one booster to save.
        is_due = (step % self._checkpoint_every == 0 or step == last) and isinstance(env.model, lightgbm.Booster)

        def save(folder: Path) -> None:
            env.model.save_model(folder / _FILE)

        report(metrics, step=step, save=save if is_due else None)
        if should_stop() or (self.checkpoint and step == last):
            raise lightgbm.callback.EarlyStopException(env.iteration, env.evaluation_result_list)
