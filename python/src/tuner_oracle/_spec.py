"""From a call's keywords to a study file."""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._labels import Labels, label
from ._space import read_space

# The keys of `train` that may be given without it. No key of a study has the same name.
_TRAIN_KEYS = (
    *("data", "code", "workdir", "env", "metrics", "max_steps", "patience", "min_delta"),
    *("timeout", "stall_timeout", "grace", "checkpoint_every"),
)


def study_file(
    name: str,
    space: Mapping[str, Any] | None,
    objective: str | Mapping[str, Any],
    goal: str | None,
    keys: Mapping[str, Any],
) -> tuple[dict[str, Any], dict[str, Labels]]:
    """The study as JSON values, and the objects of its choices. The oracle checks it."""
    keys = {key: value for key, value in keys.items() if value is not None}
    objective = {"metric": objective} if isinstance(objective, str) else dict(objective)
    if "objectives" in keys:
        if goal or objective != {"metric": "value"}:
            raise TypeError("give `objectives`, or `objective` and `goal`, but not both")
        keys["objectives"] = read_objectives(keys["objectives"])
        objective = keys["objectives"][0]
    objective.update({key: value for key, value in [("goal", goal), ("score", keys.pop("score", None))] if value})
    if "goal" not in objective:
        raise TypeError(f'say which way `{objective.get("metric")}` improves, with goal="minimize" or goal="maximize"')
    entries, choices = read_space(space or {})
    if train := {**keys.pop("train", {}), **{key: keys.pop(key) for key in _TRAIN_KEYS if key in keys}}:
        keys["train"] = train
    if "points" in keys:
        keys["points"] = [labelled(point, choices) for point in keys["points"]]
    study = {"name": name, "objective": objective, "space": entries, **keys}
    return json.loads(json.dumps(study, default=_plain, allow_nan=False)), choices


def read_objectives(objectives: Mapping[str, str] | Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """From `{"accuracy": "maximize", "size": "minimize"}`, or from the list that a study file has."""
    if isinstance(objectives, Mapping):
        objectives = [{"metric": metric, "goal": goal} for metric, goal in objectives.items()]
    listed = list(objectives)
    if not listed or not all(isinstance(each, Mapping) for each in listed):
        raise TypeError('expected `objectives` with their goals, as in `{"accuracy": "maximize", "size": "minimize"}`')
    return [dict(each) for each in listed]


def labelled(params: Mapping[str, Any], choices: Mapping[str, Labels]) -> dict[str, Any]:
    return {name: (choices[name].label if name in choices else label)(value) for name, value in params.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"expected what a study file can hold, found {value!r}")
