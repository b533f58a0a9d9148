"""Metrics and checkpoints, as lines of the metrics file."""

from __future__ import annotations

import json
import operator
import os
import shutil
import uuid
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, SupportsFloat, SupportsIndex

from ._environment import metrics_file

_RESERVED = ("step", "checkpoint")


def report(
    metrics: Mapping[str, SupportsFloat] | None = None,
    /,
    *,
    step: SupportsIndex | None = None,
    save: Callable[[Path], object] | None = None,
    **named: SupportsFloat,
) -> None:
    """Reports the metrics of a finished `step` or, without one, final metrics.

    Metrics are keywords, or a mapping for names such as `val/loss`. A value that is no scalar costs a warning.

    `save` is called with an empty folder, which becomes the checkpoint of `step` or, without one, the model. The
    folder belongs to the worker once `save` returns. If `save` raises, nothing is reported.

    Outside the tuner, and in every process of a launcher but the first, nothing happens.
    """
    path = metrics_file()
    # Not `RANK`, which may be inherited from whatever started the worker.
    if path is None or any(os.environ.get(name, "0") not in ("", "0") for name in ("LOCAL_RANK", "TUNER_NODE_RANK")):
        return
    line: dict[str, object] = {}
    if step is not None:
        line["step"] = number = operator.index(step)
        if number < 0:
            raise ValueError(f"expected a step of 0 or more, found {number}")
    line.update(numbers({**(metrics or {}), **named}))
    if save is not None:
        line["checkpoint"] = _fill(f"step-{line['step']}" if "step" in line else "model", save)
    # One unbuffered append, so that neither a signal nor another thread can split the line.
    with path.open("ab", buffering=0) as file:
        rest = (json.dumps(line) + "\n").encode()
        while rest:
            rest = rest[file.write(rest) :]


def numbers(metrics: Mapping[str, Any]) -> dict[str, float]:
    """Those that can be reported. Each other costs a warning."""
    kept = {}
    for name, value in metrics.items():
        if name in _RESERVED:
            warnings.warn(f"`{name}` cannot name a metric; pass `step=` or `save=` to report()", stacklevel=3)
        elif (converted := scalar(value)) is None:
            warnings.warn(f"the metric `{name}` is dropped, since it is not a single number", stacklevel=3)
        else:
            kept[str(name)] = converted
    return kept


def result_metrics(result: Any, objective: str) -> dict[str, float]:
    """The final metrics in what training has returned: its score, a mapping, or nothing."""
    if result is None or isinstance(result, Mapping):
        return numbers(result or {})
    if (score := scalar(result)) is None:
        raise TypeError(f"expected a score, a dict of metrics or None as the result, found {result!r:.200}")
    return {objective: score}


def scalar(value: Any) -> float | None:
    """A Python number, or an array or tensor of one element."""
    try:
        return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return None


def check_interval(checkpoint_every: int) -> None:
    """Refuses a callback's `checkpoint_every` before training starts."""
    if checkpoint_every < 1:
        raise ValueError(f"expected `checkpoint_every` to be 1 or more, found {checkpoint_every}")


def _fill(stem: str, save: Callable[[Path], object]) -> str:
    # The worker may not have taken the last one yet, so even a repeated step gets a new name.
    folder = Path(os.environ["TUNER_CHECKPOINT_DIR"], f"{stem}-{uuid.uuid4().hex[:8]}")
    folder.mkdir()
    try:
        save(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder.name
