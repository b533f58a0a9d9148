"""A Keras 3 callback that reports, checkpoints and resumes `fit`."""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, SupportsFloat

import keras
import numpy as np

from . import _stop
from ._environment import metrics_file, params, restore, variable
from ._report import check_interval, report, scalar
from ._tuning import rescaled

__all__ = ["TunerCallback"]

_MODEL = "model.keras"
_WEIGHTS = "model.weights.h5"
_BEST = "best.npz"
_STATE = "fit.json"


@dataclass
class _Progress:
    """How far the execution has come, over all of its calls of `fit`."""

    step: int = 0
    histories: list[dict[str, list[float]]] = field(default_factory=list)
    best_loss: float = math.inf
    best_step: int | None = None
    best_weights: list[Any] | None = None


@functools.cache
def _progress_of(attempt: Path) -> _Progress:
    # Shared, since a script may give each `fit` a new callback.
    return _Progress()


class TunerCallback(keras.callbacks.Callback):  # type: ignore[misc]
    """Reports each epoch as a step, saves the model with its optimizer, and resumes where an earlier attempt ended.

    When the worker ends the attempt, `fit` returns early, and the unfinished epoch is neither reported nor saved.
    Outside the tuner the callback does nothing.

    Args:
        checkpoint_every: Epochs between checkpoints. The best epoch so far and the last one are saved too.
        restore_best_weights: Whether `fit` ends with the weights of the epoch with the best objective.
    """

    def __init__(self, *, checkpoint_every: int = 1, restore_best_weights: bool = True) -> None:
        super().__init__()
        check_interval(checkpoint_every)
        self._checkpoint_every = checkpoint_every
        self._restores_best = restore_best_weights
        self._progress = _Progress()
        # The model, while the tuner runs its `fit`. Reading `self.model` is not safe in a signal handler under JAX.
        self._fitting: Any = None
        self._first_rate: float | None = None

    def report(self, metrics: Mapping[str, Any] | None = None, /, **named: SupportsFloat) -> None:
        """Reports final metrics, such as those of `evaluate` after `fit`."""
        report({**(metrics or {}), **named})

    def on_train_begin(self, logs: object = None) -> None:
        if (attempt := metrics_file()) is None:
            return
        self._fitting, self._progress = self.model, _progress_of(attempt)
        self._progress.histories.append({})
        self._first_rate = self._rate()
        _stop.listeners.append(self._interrupt)
        if _stop.should_stop():
            self._start_at(self.params["epochs"])
        elif checkpoint := restore():
            self._resume(checkpoint.path, checkpoint.step)

    def on_test_begin(self, logs: object = None) -> None:
        # Validating an epoch that will be dropped would only use up the grace period.
        if self._fitting is not None and _stop.should_stop():
            self._interrupt()

    def on_epoch_end(self, epoch: int, logs: Mapping[str, Any] | None = None) -> None:
        # Keras calls this for an epoch that was cut short, too.
        if self._fitting is None or _stop.should_stop():
            return
        progress = self._progress
        progress.step = max(progress.step + 1, epoch + 1)
        metrics = {name: number for name, value in (logs or {}).items() if (number := scalar(value)) is not None}
        for name, value in metrics.items():
            progress.histories[-1].setdefault(name, []).append(value)
        objective = metrics.get(variable("OBJECTIVE", str) or "", math.nan)
        loss = -objective if variable("GOAL", str) == "maximize" else objective
        if math.isfinite(loss) and loss < progress.best_loss:
            progress.best_loss, progress.best_step = loss, progress.step
            progress.best_weights = self.model.get_weights() if self._restores_best else None
        is_last = epoch + 1 == self.params["epochs"] or self.model.stop_training
        is_due = is_last or progress.best_step == progress.step or progress.step % self._checkpoint_every == 0
        report(metrics, step=progress.step, save=functools.partial(self._save, epoch + 1) if is_due else None)

    def on_train_end(self, logs: object = None) -> None:
        if self._fitting is None:
            return
        _stop.listeners.remove(self._interrupt)
        self._fitting = None
        self._start_at(None)
        best = self._progress.best_weights
        # The best epoch may be that of another model, fitted earlier.
        if best and [array.shape for array in best] == [tuple(weight.shape) for weight in self.model.weights]:
            self.model.set_weights(best)

    def _interrupt(self) -> None:
        if self._fitting is not None:
            self._fitting.stop_training = self._fitting.stop_evaluating = True

    def _start_at(self, epoch: int | None) -> None:
        # The hook that Keras's own BackupAndRestore uses in place of `initial_epoch`.
        self.model._initial_epoch = epoch

    def _rate(self) -> float | None:
        """The learning rate, unless a schedule computes it, which a checkpoint does not hold."""
        rate = getattr(self.model.optimizer, "learning_rate", None)
        return scalar(keras.ops.convert_to_numpy(rate)) if hasattr(rate, "assign") else None

    def _take_own_rate(self, saved_first: float | None) -> None:
        """Under `pbt` a checkpoint may be another trial's. The learning rate is the only setting that it restores."""
        if (rate := self._rate()) is not None and saved_first is not None and self._first_rate is not None:
            self.model.optimizer.learning_rate = rescaled(rate, saved_first, self._first_rate)

    def _save(self, epochs_done: int, folder: Path) -> None:
        progress = self._progress
        try:
            self.model.save(folder / _MODEL)
        except (NotImplementedError, TypeError, ValueError):
            # A model without a serializable config can still resume, since the script builds it.
            (folder / _MODEL).unlink(missing_ok=True)
            self.model.save_weights(folder / _WEIGHTS)
        if progress.best_weights and progress.best_step != progress.step:
            np.savez(folder / _BEST, *progress.best_weights)
        state = {
            "epochs_done": epochs_done,
            "params": params(),
            "first_rate": self._first_rate,
            "histories": progress.histories,
            "best_step": progress.best_step,
            "best_loss": None if progress.best_step is None else progress.best_loss,
            "build": keras.saving.serialize_keras_object(self.model.get_build_config()),
        }
        (folder / _STATE).write_text(json.dumps(state))

    def _resume(self, folder: Path, step: int) -> None:
        progress, model = self._progress, self.model
        state = json.loads((folder / _STATE).read_text())
        this_fit, saved_fit = len(progress.histories) - 1, len(state["histories"]) - 1
        if this_fit > saved_fit:
            return
        # Scripts read what `fit` returns, which would lack the earlier epochs, or be empty.
        progress.histories[-1] = state["histories"][this_fit]
        model.history.history.update({name: list(values) for name, values in progress.histories[-1].items()})
        if not model.built and state["build"]:
            model.build_from_config(keras.saving.deserialize_keras_object(state["build"]))
        if this_fit < saved_fit:
            self._start_at(self.params["epochs"])
            return
        if model.optimizer is not None and not model.optimizer.built:
            model.optimizer.build(model.trainable_variables)
        model.load_weights(folder / (_MODEL if (folder / _MODEL).exists() else _WEIGHTS))
        if state.get("params") != params():
            self._take_own_rate(state.get("first_rate"))
        self._start_at(state["epochs_done"])
        progress.step, progress.best_step = step, state["best_step"]
        if progress.best_step is not None:
            progress.best_loss = state["best_loss"]
        if self._restores_best and progress.best_step == step:
            progress.best_weights = model.get_weights()
        elif self._restores_best and (folder / _BEST).exists():
            with np.load(folder / _BEST) as arrays:
                progress.best_weights = [arrays[f"arr_{index}"] for index in range(len(arrays))]
