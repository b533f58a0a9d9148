"""A Lightning callback that reports, checkpoints and resumes `fit`."""

from __future__ import annotations

import importlib
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from ._environment import metrics_file, restore
from ._report import check_interval, report, scalar
from ._stop import should_stop
from ._tuning import Group, retune, settings_of

if TYPE_CHECKING:
    from lightning.pytorch import callbacks
else:
    # Lightning comes under two names, and a trainer takes only the callbacks of its own.
    callbacks = importlib.import_module(
        "pytorch_lightning.callbacks" if "pytorch_lightning" in sys.modules else "lightning.pytorch.callbacks"
    )

__all__ = ["TunerCallback"]

_FILE = "model.ckpt"
_BEST = "best.ckpt"
_SETTINGS = "tuner_oracle_settings"


class TunerCallback(callbacks.Callback):  # type: ignore[misc]
    """Reports each epoch as a step, saves the trainer's state, and resumes where an earlier attempt ended.

    It is for one `fit` in an execution. Outside the tuner it does nothing.

    Args:
        checkpoint_every: Epochs between checkpoints.
    """

    def __init__(self, *, checkpoint_every: int = 1) -> None:
        check_interval(checkpoint_every)
        self._epoch_end = _EpochEnd(checkpoint_every)
        # Those with which each optimizer began: in this trial, and in the trial that saved the checkpoint.
        self._own_settings: list[list[Group]] = []
        self._saved_settings: list[list[Group]] = []

    def setup(self, trainer: Any, pl_module: Any, stage: str) -> None:
        if stage == "fit" and (checkpoint := restore()):
            # This is what `ckpt_path` does, which a callback comes too late to set.
            state = torch.load(checkpoint.path / _FILE, map_location="cpu", weights_only=False)
            trainer._checkpoint_connector._loaded_checkpoint = state
            self._saved_settings = state.get(_SETTINGS, [])

    def on_fit_start(self, trainer: Any, pl_module: Any) -> None:
        if metrics_file():
            # Lightning answers SIGTERM with status 0, which this turns back into the signal.
            should_stop()
            trainer.callbacks.append(self._epoch_end)
            # The optimizers exist by now, and have not been restored yet.
            self._own_settings = [settings_of(optimizer) for optimizer in trainer.optimizers]
        if (checkpoint := restore()) and (checkpoint.path / _BEST).exists() and (keeper := _keeper_of_best(trainer)):
            # The file that it remembers has gone with an earlier attempt.
            saved = trainer._checkpoint_connector._loaded_checkpoint["callbacks"][keeper.state_key]
            best, score = Path(keeper.dirpath, Path(saved["best_model_path"]).name), saved["best_model_score"]
            best.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(checkpoint.path / _BEST, best)
            keeper.best_model_path = keeper.kth_best_model_path = str(best)
            keeper.best_model_score, keeper.kth_value, keeper.best_k_models = score, score, {str(best): score}

    def on_train_start(self, trainer: Any, pl_module: Any) -> None:
        for optimizer, saved, own in zip(trainer.optimizers, self._saved_settings, self._own_settings):
            schedulers = [config.scheduler for config in trainer.lr_scheduler_configs]
            retune(optimizer, [each for each in schedulers if each.optimizer is optimizer], saved, own)

    def on_save_checkpoint(self, trainer: Any, pl_module: Any, checkpoint: dict[str, Any]) -> None:
        if self._own_settings:
            checkpoint[_SETTINGS] = self._own_settings

    def teardown(self, trainer: Any, pl_module: Any, stage: str) -> None:
        trainer.callbacks = [callback for callback in trainer.callbacks if callback is not self._epoch_end]


class _EpochEnd(callbacks.Checkpoint):  # type: ignore[misc]
    """Only a `Checkpoint` runs after the module has logged its epoch. A trainer may refuse to be made with one."""

    def __init__(self, checkpoint_every: int) -> None:
        self._checkpoint_every = checkpoint_every
        self._has_validated = False

    def on_validation_end(self, trainer: Any, pl_module: Any) -> None:
        self._has_validated = not trainer.sanity_checking

    def on_train_epoch_end(self, trainer: Any, pl_module: Any) -> None:
        # In an epoch without validation, Lightning still holds the results of the last.
        is_current, self._has_validated = self._has_validated or not trainer.enable_validation, False
        logged = trainer.callback_metrics.items() if is_current else []
        metrics = {name: number for name, value in logged if name != "step" and (number := scalar(value)) is not None}
        step = trainer.current_epoch + 1
        is_due = step % self._checkpoint_every == 0 or step == trainer.max_epochs or trainer.should_stop

        def save(folder: Path) -> None:
            trainer.save_checkpoint(folder / _FILE, weights_only=False)
            if (keeper := _keeper_of_best(trainer)) and Path(keeper.best_model_path).is_file():
                shutil.copyfile(keeper.best_model_path, folder / _BEST)

        if trainer.is_global_zero:
            report(metrics, step=step, save=save if is_due else None)
        elif is_due:
            # Every process must take part, and only the first writes.
            with tempfile.TemporaryDirectory() as unused:
                save(Path(unused))


def _keeper_of_best(trainer: Any) -> Any:
    """The `ModelCheckpoint` that `ckpt_path="best"` asks, if it has a metric."""
    return trainer.checkpoint_callback if getattr(trainer.checkpoint_callback, "monitor", None) else None
