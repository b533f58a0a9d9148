"""Trials and steps as pandas tables."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from . import _wire
from ._connection import Message
from ._records import Step, mean_metrics


def of_trials(pages: Iterable[Message], parameters: Iterable[str]) -> Any:
    """From the pages of ListTrialColumns: the columns of `tuner trials --csv`, the metrics, and any remarks."""
    pandas = _pandas()
    own: dict[str, list[Any]] = {"trial": [], "state": [], "score": [], "stddev": []}
    params: list[dict[str, Any]] = []
    metrics: list[dict[str, float]] = []
    details: dict[int, dict[str, Any]] = {}
    for page in pages:
        details.update(enumerate(_parsed(page.get("details", ())), len(params)))
        own["trial"] += page.get("numbers", ())
        own["state"] += map(_wire.state, page.get("states", ()))
        own["score"] += map(float, page.get("scores", ()))
        own["stddev"] += map(float, page.get("stddevs", ()))
        params += _parsed(page.get("params", ()))
        metrics += map(mean_metrics, _parsed(page.get("metrics", ())))
    table = pandas.DataFrame(own)
    values = pandas.DataFrame(params, index=table.index)
    table = _joined(table, values.reindex(columns=list(dict.fromkeys([*parameters, *values.columns]))), "params.")
    table = _joined(table, pandas.DataFrame(metrics, index=table.index), "metrics.")
    # Each objective is among the metrics already.
    rare = pandas.DataFrame(list(details.values()), index=list(details)).drop(columns="values", errors="ignore")
    return _joined(table, rare, "trial.")


def _parsed(texts: Iterable[str]) -> Any:
    return json.loads(f"[{','.join(texts)}]")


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
