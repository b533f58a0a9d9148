"""A callback for Transformers' `Trainer` that reports and checkpoints each evaluation."""

from __future__ import annotations

import json
import math
import os
import shutil
from pathlib import Path
from typing import Any

from transformers import TrainerCallback

from ._environment import execution, metrics_file, restore
from ._report import report, scalar
from ._stop import should_stop
from ._tuning import Group, retune

__all__ = ["TunerCallback"]

_BEST = "best"
_SETTINGS = "tuner_settings.json"


class TunerCallback(TrainerCallback):  # type: ignore[misc]
    """Reports each evaluation during `train` as a step, with a checkpoint. Outside the tuner it does nothing.

    A step is an epoch if `eval_strategy` is `epoch`, and otherwise the optimizer's step. To resume, call
    `trainer.train(resume_from_checkpoint=callback.checkpoint)`.
    """

    def __init__(self) -> None:
        resumed = restore()
        self.checkpoint = str(resumed.path) if resumed else None
        """The folder to resume from, if there is one."""
        self._is_training = False
        self._step = 0
        self._metrics: dict[str, float] = {}

    def on_train_begin(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        if not metrics_file():
            return
        if self.checkpoint and state.global_step == 0:
            raise RuntimeError(
                "this execution has a checkpoint; call `train(resume_from_checkpoint=callback.checkpoint)`"
            )
        if args.eval_strategy == "no":
            raise ValueError('there would be nothing to report; set `eval_strategy` to "epoch" or "steps"')
        # Executions that share a folder would overwrite each other's checkpoints.
        args.output_dir = str(Path(str(execution().log_dir)).with_name("trainer"))
        if self.checkpoint and args.load_best_model_at_end and state.best_global_step:
            # Its folder has gone with the attempt that saved it.
            resumed, best = Path(self.checkpoint), Path(args.output_dir, f"checkpoint-{state.best_global_step}")
            _link(resumed / _BEST if (resumed / _BEST).exists() else resumed, best)
            state.best_model_checkpoint = str(best)
        if self.checkpoint and (file := Path(self.checkpoint, _SETTINGS)).exists():
            saved = json.loads(file.read_text())
            retune(others["optimizer"], [others["lr_scheduler"]], saved, _settings(args))
        self._is_training = True
        should_stop()

    def on_step_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self._report_unsaved()
        if self._is_training and should_stop():
            control.should_training_stop = True

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: Any = None, **others: Any) -> None:
        # The trainer also evaluates an epoch that was cut short.
        if not self._is_training or should_stop():
            return
        self._step = math.ceil(round(state.epoch, 6)) if args.eval_strategy == "epoch" else state.global_step
        named = {name: scalar(value) for name, value in (metrics or {}).items() if name != "epoch"}
        self._metrics.update({name: number for name, number in named.items() if number is not None})
        control.should_save = True

    def on_save(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        def save(folder: Path) -> None:
            # The trainer may need its own for `load_best_model_at_end`.
            saved = Path(args.output_dir, f"checkpoint-{state.global_step}")
            _link(saved, folder)
            (folder / _SETTINGS).write_text(json.dumps(_settings(args)))
            if args.load_best_model_at_end and state.best_model_checkpoint not in (None, str(saved)):
                _link(Path(state.best_model_checkpoint), folder / _BEST, "optimizer.*")

        if metrics := self._take_metrics():
            report(metrics, step=self._step, save=save)

    def on_train_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self._report_unsaved()
        self._is_training = False

    def _take_metrics(self) -> dict[str, float]:
        metrics, self._metrics = self._metrics, {}
        return metrics

    def _report_unsaved(self) -> None:
        """With `save_strategy="best"`, the trainer saves only an improvement."""
        if metrics := self._take_metrics():
            report(metrics, step=self._step)


def _settings(args: Any) -> list[Group]:
    """Those of the trainer's own optimizer, whose second group has no decay. A callback sees it only once restored."""
    shared = {"lr": args.learning_rate, "betas": [args.adam_beta1, args.adam_beta2], "eps": args.adam_epsilon}
    return [{**shared, "weight_decay": args.weight_decay}, shared]


def _link(source: Path, target: Path, *left_out: str) -> None:
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(*left_out), copy_function=os.link, dirs_exist_ok=True)
