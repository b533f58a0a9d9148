"""Trials and steps as pandas tables."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ._records import Step, Trial

_TRIAL_COLUMNS = ("trial", "state", "score", "stddev")


def of_trials(trials: Iterable[Trial], parameters: Iterable[str]) -> Any:
    """The columns of `tuner trials --csv`, and then the metrics."""
    pandas = _pandas()
    found = list(trials)
    own = pandas.DataFrame([(it.number, it.state, it.score, it.stddev) for it in found], columns=_TRIAL_COLUMNS)
    params = pandas.DataFrame([it.params for it in found], columns=list(parameters), index=own.index)
    table = _joined(own.astype({"score": float, "stddev": float}), params, "params.")
    return _joined(table, pandas.DataFrame([it.metrics for it in found], index=own.index), "metrics.")


def of_steps(steps: list[Step]) -> Any:
    pandas = _pandas()
    own = pandas.DataFrame([(it.trial, it.execution, it.step) for it in steps], columns=["trial", "execution", "step"])
    return _joined(own, pandas.DataFrame([it.metrics for it in steps], index=own.index), "metrics.")


def _joined(table: Any, more: Any, prefix: str) -> Any:
    """A column whose name is taken gets the prefix."""
    return table.join(more.rename(columns=lambda name: prefix + name if name in table.columns else name))


def _pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise ImportError("a dataframe needs pandas: `pip install pandas`. `trials()` gives a plain list") from None
    return pandas
