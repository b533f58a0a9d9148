"""What the worker tells a command through its environment."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Execution:
    """One training run of a trial. Outside the tuner it is number 1 of 1 with seed 0, and the rest is `None`."""

    number: int
    """Counted from 1."""
    count: int
    """The study's `executions_per_trial`."""
    seed: int
    study: str | None
    trial: int | None
    device: str | None
    """`cpu` or `cuda:0`."""
    max_steps: int | None
    data: Path | None
    """The study's `train.data`, on this machine."""
    log_dir: Path | None
    """TensorBoard event files under here are read."""


@dataclass(frozen=True)
class Checkpoint:
    """The folder that `report(step=step, save=...)` filled in an earlier attempt, perhaps on another machine."""

    path: Path
    step: int


def variable(name: str, convert: Callable[[str], T]) -> T | None:
    text = os.environ.get(f"TUNER_{name}")
    return convert(text) if text else None


def metrics_file() -> Path | None:
    """`None` says that the script runs outside the tuner."""
    return variable("METRICS_FILE", Path)


def params(**defaults: Any) -> dict[str, Any]:
    """The trial's active parameters, on top of `defaults`."""
    return {**defaults, **(variable("PARAMS", json.loads) or {})}


def execution() -> Execution:
    """The execution that this process is an attempt at."""
    return Execution(
        number=variable("EXECUTION", int) or 1,
        count=variable("EXECUTIONS", int) or 1,
        seed=variable("SEED", int) or 0,
        study=variable("STUDY", str),
        trial=variable("TRIAL", int),
        device=variable("DEVICE", str),
        max_steps=variable("MAX_STEPS", int),
        data=variable("DATA", Path),
        log_dir=variable("LOG_DIR", Path),
    )


def restore() -> Checkpoint | None:
    """The checkpoint to go on from, or `None` when training starts at its beginning."""
    path, step = variable("RESUME_FROM", Path), variable("RESUME_STEP", int)
    return None if path is None or step is None else Checkpoint(path, step)
