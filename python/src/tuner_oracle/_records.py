"""What the oracle tells of studies, trials and workers. Each is a copy, as things were when it was read."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from . import _wire
from ._connection import Message

TrialState = Literal["pending", "running", "paused", "completed", "pruned", "failed"]
StudyState = Literal["running", "paused", "finished", "halted"]

_ENDS = ("min", "max")
_COUNTS = ("trials", "running", "paused", "completed", "pruned", "failed", "derived")


@dataclass(frozen=True)
class ExecutionResult:
    """One training run of a trial, with its own seed."""

    number: int
    state: str
    seed: int
    attempts: int
    score: float | None
    best_step: int | None
    steps: int
    metrics: dict[str, float]
    """Those of the scored step, merged with the final ones."""
    failure: str | None


@dataclass(frozen=True)
class Trial:
    """One point of the space, and what became of it."""

    number: int
    """Counted from 1."""
    state: TrialState
    params: dict[str, Any]
    score: float | None
    """The mean of the executions' scores. Only a completed trial has one."""
    stddev: float | None
    message: str | None = field(repr=False)
    """Why it failed, was pruned or is paused."""
    executions: list[ExecutionResult] = field(repr=False)
    attributes: dict[str, Any] = field(repr=False)
    values: list[float] = field(default_factory=list, repr=False)
    """The mean of each objective, in a completed trial of a study with several."""
    infeasible: str | None = field(default=None, repr=False)
    """Why a completed trial is not ranked: the constraint that it breaks, or the metric that it lacks."""
    set_aside: str | None = field(default=None, repr=False)
    """Why it was hidden from the ranking and the sampler."""
    confirms: int | None = field(default=None, repr=False)
    """The leader whose point it trains again, on fresh seeds."""
    parent: tuple[int, int] | None = field(default=None, repr=False)
    """Under `pbt`, the trial and the step of the checkpoint that it went on from."""
    max_steps: int | None = field(default=None, repr=False)
    """Its last step, if that of the study has been raised since it began."""
    note: str | None = field(default=None, repr=False)
    tags: list[str] = field(default_factory=list, repr=False)

    @property
    def has_ended(self) -> bool:
        return self.state in ("completed", "pruned", "failed")

    @property
    def metrics(self) -> dict[str, float]:
        """The mean of each metric over the executions that have a score."""
        return mean_metrics([execution.metrics for execution in self.executions if execution.score is not None])


def mean_metrics(executions: list[dict[str, Any]]) -> dict[str, float]:
    """A value that is not finite may still be text."""
    values: dict[str, list[float]] = {}
    for metrics in executions:
        for name, value in metrics.items():
            values.setdefault(name, []).append(float(value))
    return {name: sum(found) / len(found) for name, found in values.items()}


@dataclass(frozen=True)
class Step:
    trial: int
    execution: int
    step: int
    metrics: dict[str, float]


@dataclass(frozen=True)
class AttemptLog:
    """One try at an execution, with the end of what it printed."""

    trial: int
    execution: int
    attempt: int
    host: str
    device: str
    outcome: str
    message: str | None
    output: str


@dataclass(frozen=True)
class Worker:
    """One slot of a worker, or a client that asks and tells."""

    id: str
    host: str
    device: str
    is_present: bool
    trial: int | None
    """The one that it is training."""
    problem: str | None
    """Why it takes no work, or none of this study."""


@dataclass(frozen=True)
class Status:
    """Where a study stands. The numbers count trials."""

    state: StudyState
    reason: str | None
    """Why it has finished or halted."""
    trials: int
    running: int
    paused: int
    completed: int
    pruned: int
    failed: int
    best: Trial | None
    warnings: list[str]
    spec: dict[str, Any] = field(repr=False)
    """The study file, with its defaults."""
    set_aside: int = 0
    """Each of these also counts in its state."""
    derived: int = 0
    """The confirmations and the copies, which do not count towards `max_trials`."""
    note: str | None = None
    tags: list[str] = field(default_factory=list)

    @property
    def ended(self) -> int:
        return self.completed + self.pruned + self.failed

    @property
    def has_ended(self) -> bool:
        return self.state in ("finished", "halted")

    def why_no_best(self) -> str:
        name = self.spec["name"]
        if self.completed:
            return f"every completed trial of `{name}` is infeasible or set aside"
        return f"no trial of `{name}` has completed"


@dataclass(frozen=True)
class Lead:
    """The best trial against the runner-up."""

    leader: int
    runner_up: int
    gap: float
    margin: float
    """The gap that noise explains, by a one-sided t-test at 95%."""
    is_paired: bool
    """Whether executions were compared in pairs, since they are folds."""
    is_clear: bool
    """The gap exceeds the margin, or the leader is ahead in each of five or more executions."""


@dataclass(frozen=True)
class Advice:
    """What to know before trusting the best trial."""

    lead: Lead | None
    """Absent with one execution a trial, and with several objectives."""
    wider_ranges: dict[str, Any]
    """For `Study.change_space`: a wider range for each parameter whose best value lies at an edge."""
    messages: list[str]


def read_advice(message: Message, space: Message) -> Advice:
    lead = message.get("lead")
    wider = {}
    for parameter in message.get("widerRanges", ()):
        number, bounds = (int, parameter["int"]) if "int" in parameter else (float, parameter["float"])
        wider[parameter["name"]] = {**space[parameter["name"]], **{end: number(bounds.get(end, 0)) for end in _ENDS}}
    return Advice(_read_lead(lead) if lead else None, wider, message.get("messages", []))


def _read_lead(message: Message) -> Lead:
    gap, margin = (float(message.get(key, 0)) for key in ("gap", "margin"))
    is_paired, is_clear = (message.get(key, False) for key in ("isPaired", "isClear"))
    return Lead(message["leader"], message["runnerUp"], gap, margin, is_paired, is_clear)


def read_params(message: Message, names: Iterable[str]) -> dict[str, Any]:
    """A map has no order, so `names` gives that of the space."""
    params = {name: _wire.decode_value(message[name]) for name in names if name in message}
    return params if len(params) == len(message) else read_params(message, {**params, **message})


def read_trial(message: Message, names: Iterable[str]) -> Trial:
    return Trial(
        message["number"],
        cast(TrialState, _wire.state(message["state"])),
        read_params(message.get("params", {}), names),
        message.get("score"),
        message.get("stddev"),
        message.get("message"),
        [_read_execution(execution) for execution in message.get("executions", ())],
        {name: json.loads(text) for name, text in sorted(message.get("attributes", {}).items())},
        values=message.get("values", []),
        infeasible=message.get("infeasible"),
        set_aside=message.get("setAside"),
        confirms=message.get("confirms"),
        parent=(message["parent"]["trial"], int(message["parent"].get("step", 0))) if "parent" in message else None,
        max_steps=message.get("maxSteps"),
        note=message.get("note"),
        tags=message.get("tags", []),
    )


def _read_execution(message: Message) -> ExecutionResult:
    return ExecutionResult(
        message["number"],
        _wire.state(message["state"]),
        message["seed"],
        message.get("attempts", 0),
        message.get("score"),
        _wire.optional_int(message.get("bestStep")),
        int(message.get("steps", 0)),
        _wire.decode_metrics(message.get("metrics", {})),
        message.get("failure", {}).get("message"),
    )


def read_step(message: Message) -> Step:
    place = message["id"]
    metrics = _wire.decode_metrics(message.get("metrics", {}))
    return Step(place["trial"], place["execution"], int(place.get("step", 0)), metrics)


def read_log(message: Message) -> AttemptLog:
    numbers = [message[key] for key in ("trial", "execution", "attempt")]
    host, device, outcome, output = (message.get(key, "") for key in ("host", "device", "outcome", "output"))
    return AttemptLog(numbers[0], numbers[1], numbers[2], host, device, outcome, message.get("message"), output)


def read_worker(message: Message) -> Worker:
    return Worker(
        id=message["id"],
        host=message.get("host", ""),
        device=message.get("device", ""),
        is_present=not message.get("hasLeft") and not message.get("isSilent"),
        trial=message.get("work", {}).get("trial"),
        problem=message.get("problem") or message.get("refusal"),
    )


def read_status(message: Message) -> Status:
    spec, tally = json.loads(message["spec"]), message.get("tally", {})
    return Status(
        state=cast(StudyState, _wire.state(message["state"])),
        reason=message.get("reason"),
        **{key: tally.get(key, 0) for key in _COUNTS},
        best=read_trial(message["best"], spec["space"]) if "best" in message else None,
        warnings=[warning["message"] for warning in message.get("warnings", ())],
        spec=spec,
        set_aside=tally.get("setAside", 0),
        note=message.get("note"),
        tags=message.get("tags", []),
    )
