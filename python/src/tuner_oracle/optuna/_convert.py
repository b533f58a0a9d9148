"""Optuna's trials and distributions in the oracle's terms, and back."""

from __future__ import annotations

import datetime
import json
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
    distribution_to_json,
    json_to_distribution,
)
from optuna.trial import FrozenTrial, TrialState

from .. import _wire
from .._connection import Message
from .._labels import Labels, label
from .._records import Trial

OWN = "_optuna"
"""The attribute that holds all that only Optuna uses. `tuner import` writes it too."""
ADDED = "_optuna_added"
"""The attribute that holds the fingerprint of a trial that a script has added or enqueued."""

# The oracle takes 1 MiB of attributes for a trial.
_USER_ATTRIBUTE_BYTES = 512 * 1024
_LARGEST_INT = 2**52
_STATES = {
    "pending": TrialState.WAITING,
    "running": TrialState.RUNNING,
    "paused": TrialState.RUNNING,
    "completed": TrialState.COMPLETE,
    "pruned": TrialState.PRUNED,
    "failed": TrialState.FAIL,
}


def to_report(trial: FrozenTrial, metrics: Sequence[str], message: str) -> Message:
    """The fields of a ReportExecutionRequest, but for its attributes. `message` says why it has failed, if it has."""
    params, parameters = {}, []
    for name, distribution in trial.distributions.items():
        params[name] = label(trial.params[name])
        if isinstance(distribution, CategoricalDistribution):
            labels = Labels(distribution.choices)
            params[name] = labels.labels[int(distribution.to_internal_repr(trial.params[name]))]
            domain: Message = {"choice": {"values": [_wire.encode_value(each) for each in labels.labels]}}
        elif max(-distribution.low, distribution.high) > _LARGEST_INT:
            # As for a seed. The oracle's whole numbers have narrower bounds.
            params[name] = params[name] if abs(params[name]) < 2**63 else float(params[name])
            domain = {
                "float": {"min": float(distribution.low), "max": float(distribution.high), "log": distribution.log}
            }
        else:
            kind = "int" if isinstance(distribution, IntDistribution) else "float"
            keys = {"min": "low", "max": "high", "step": "step", "log": "log"}
            domain = {kind: {key: getattr(distribution, own) for key, own in keys.items()}}
        parameters.append({"name": name, **domain})
    report: Message = {"definition": {"params": _wire.encode_params(params), "parameters": parameters}}
    if trial.state == TrialState.COMPLETE:
        report["metrics"] = _wire.encode_metrics(dict(zip(metrics, trial.values)))
    elif trial.state == TrialState.PRUNED:
        report["pruned"] = True
    elif trial.state != TrialState.WAITING:
        report["failure"] = {"message": message}
    return report


def to_attributes(trial: FrozenTrial) -> dict[str, Any]:
    attributes, room = {}, _USER_ATTRIBUTE_BYTES
    for name, value in trial.user_attrs.items():
        if (size := len(json.dumps(label(value)))) > room:
            warnings.warn(
                f"the attribute `{name}` is too large for the oracle, so only this process has it", stacklevel=1
            )
        else:
            attributes[name], room = value, room - size
    distributions = {name: json.loads(distribution_to_json(_plain(it))) for name, it in trial.distributions.items()}
    times = {"started": _utc(trial.datetime_start), "ended": _utc(trial.datetime_complete)}
    return {**attributes, OWN: {"distributions": distributions, "system_attrs": trial.system_attrs, **times}}


def _plain(distribution: BaseDistribution) -> BaseDistribution:
    is_choice = isinstance(distribution, CategoricalDistribution)
    return _choice(Labels(distribution.choices).labels) if is_choice else distribution


def _choice(values: Any) -> CategoricalDistribution:
    with warnings.catch_warnings():
        # It warns of lists, which its own databases cannot tell from tuples either.
        warnings.simplefilter("ignore")
        return CategoricalDistribution(values)


def _utc(moment: datetime.datetime | None) -> str | None:
    if not moment:
        return None
    return moment.astimezone(datetime.timezone.utc).replace(tzinfo=None).isoformat(" ", "microseconds")


def _local(text: str | None) -> datetime.datetime | None:
    if not text:
        return None
    return datetime.datetime.fromisoformat(text).replace(tzinfo=datetime.timezone.utc).astimezone().replace(tzinfo=None)


def to_frozen(trial: Trial, curve: dict[int, float], space: Mapping[str, Any]) -> FrozenTrial:
    """A trial that has not ended has no parameters yet, since it may use others than were suggested."""
    user_attrs = {name: value for name, value in trial.attributes.items() if name not in (OWN, ADDED)}
    own = trial.attributes.get(OWN, {})
    if "distributions" in own:
        distributions = {name: _read_distribution(each) for name, each in own["distributions"].items()}
    else:
        distributions = {name: _distribution_of(space[name]) for name in trial.params if name in space}
    distributions = {name: each for name, each in distributions.items() if trial.has_ended and name in trial.params}
    last = curve[max(curve)] if curve and trial.state == "pruned" else math.nan
    value = trial.score if math.isnan(last) else last
    values = trial.values or (None if value is None else [value])
    # Optuna has no trial that is complete and not ranked.
    is_unranked = trial.state == "completed" and bool(trial.set_aside or trial.infeasible)
    return FrozenTrial(
        number=trial.number - 1,
        trial_id=trial.number - 1,
        state=TrialState.FAIL if is_unranked else _STATES[trial.state],
        value=None,
        values=None if is_unranked else values,
        datetime_start=_local(own.get("started")),
        datetime_complete=_local(own.get("ended")),
        params={name: _typed(trial.params[name], each) for name, each in distributions.items()},
        distributions=distributions,
        user_attrs=user_attrs,
        system_attrs=own.get("system_attrs", {}),
        intermediate_values=curve,
    )


def _read_distribution(stored: Mapping[str, Any]) -> BaseDistribution:
    choices = stored["attributes"].get("choices")
    return _choice(choices) if choices else json_to_distribution(json.dumps(stored))


def _distribution_of(entry: Mapping[str, Any]) -> BaseDistribution:
    """For a parameter as a study file has it."""
    if "min" in entry:
        kind = IntDistribution if entry["type"] == "int" else FloatDistribution
        # Optuna has no steps on a log scale.
        step = {"step": entry["step"]} if "step" in entry and not entry["log"] else {}
        return kind(entry["min"], entry["max"], log=entry["log"], **step)
    return _choice([entry["value"]] if "value" in entry else entry.get("values", [False, True]))


def _typed(value: Any, distribution: BaseDistribution) -> Any:
    if isinstance(distribution, IntDistribution):
        return int(value)
    return Labels(distribution.choices).value(value) if isinstance(distribution, CategoricalDistribution) else value
