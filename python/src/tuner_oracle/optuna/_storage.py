"""Optuna's view of one study on an oracle. A new trial is a lease, and the end of a trial is its report."""

from __future__ import annotations

import collections
import copy
import datetime
import hashlib
import json
import threading
from collections.abc import Container, Sequence
from typing import Any, NoReturn

from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.storages import BaseStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from .. import _wire
from .._assignment import Assignment, encode_attributes
from .._errors import TunerError
from .._labels import label
from .._records import Status
from .._study import Study
from . import _convert
from ._convert import ADDED, OWN


def objectives(spec: dict[str, Any]) -> list[dict[str, str]]:
    return list(spec.get("objectives") or [spec["objective"]])


class Storage(BaseStorage):  # type: ignore[misc]
    """Keeps a copy of the trials, whose ids are their numbers from 0. Those of this process keep their own objects."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.status: Status = study.status()
        self.assignments: dict[int, Assignment] = {}
        self.errors: dict[int, BaseException] = {}
        """Why a trial is about to fail."""
        self._trials: list[FrozenTrial] = []
        self._final = 0
        """The trials before this one can no longer change."""
        self._added: dict[int, str] = {}
        """The fingerprints of the trials that a script has added or enqueued, and this process has not."""
        self._lock, self._asking = threading.RLock(), threading.Lock()
        self._refresh()

    @property
    def _metric(self) -> str:
        return str(self.status.spec["objective"]["metric"])

    @property
    def _metrics(self) -> list[str]:
        return [objective["metric"] for objective in objectives(self.status.spec)]

    def own_attribute(self) -> dict[str, Any]:
        return dict(self.status.spec.get("attributes", {}).get(OWN, {}))

    def update(self, attributes: dict[str, Any] | None = None, own: dict[str, Any] | None = None, **keys: Any) -> None:
        """Changes keys of the study file, some of its attributes, and some of what is within `OWN`."""
        self.status = self.study.status()
        merged = {**self.status.spec.get("attributes", {}), **(attributes or {})}
        merged[OWN] = {**self.own_attribute(), **(own or {})}
        self.status = self.study.update(**keys, attributes=label(merged))

    def _refresh(self) -> None:
        """Reads what other processes have done, if the counts show that there is any."""
        with self._lock:
            self.status = status = self.study.status()
            states = collections.Counter(trial.state for trial in self._trials[self._final :])
            unfinished = (states[TrialState.WAITING], states[TrialState.RUNNING])
            running = status.running + status.paused
            if (len(self._trials), *unfinished) != (status.trials, status.trials - status.ended - running, running):
                self._read_open_trials()
            while self._final < len(self._trials) and self._trials[self._final].state.is_finished():
                self._final += 1

    def _read_open_trials(self) -> None:
        trials = self.study.trials(skip=self._final)
        curves: dict[int, dict[int, float]] = collections.defaultdict(dict)
        for step in self.study.steps(first_trial=self._final + 1):
            if step.execution == 1 and self._metric in step.metrics:
                curves[step.trial][step.step] = step.metrics[self._metric]
        space = self.study.status().spec["space"]
        for trial in trials:
            number = trial.number - 1
            known = self._trials[number] if number < len(self._trials) else None
            if known and (known.state.is_finished() or number in self.assignments):
                continue
            frozen = _convert.to_frozen(trial, curves[trial.number], space)
            if known and known.state == frozen.state == TrialState.WAITING:
                continue
            self._trials[number : number + 1] = [frozen]
            if not known and (fingerprint := trial.attributes.get(ADDED)):
                self._added[number] = fingerprint

    def create_new_trial(self, study_id: int, template_trial: FrozenTrial | None = None) -> int:
        if template_trial is not None:
            return self.add(template_trial, skips_repeat=False)
        # One at a time, since the oracle may make a spare trial for callers that wait together.
        with self._asking:
            assignment = self._ask()
        number = assignment.trial - 1
        with self._lock:
            if number > len(self._trials):
                self._refresh()
            # An enqueued trial has attributes, and among them its parameters.
            known = self._trials[number] if number < len(self._trials) else None
            user_attrs, system_attrs = (known.user_attrs, known.system_attrs) if known else ({}, {})
            now = datetime.datetime.now()
            running = FrozenTrial(
                number, TrialState.RUNNING, None, now, None, {}, {}, user_attrs, system_attrs, {}, number
            )
            self._trials[number : number + 1] = [running]
            self.assignments[number] = assignment
        return number

    def _ask(self) -> Assignment:
        """Lifts the budget, which only shows that the last `optimize` has ended."""
        if "max_trials" in self.status.spec:
            self.update(max_trials=None)
        while not (assignment := self.study.ask()):
            if "max_trials" not in (status := self.study.status()).spec:
                raise TunerError(f"`{self.study.name}` is {status.state}: {status.reason}", "failed_precondition")
            self.update(max_trials=None)
        return assignment

    def add(self, template: FrozenTrial, skips_repeat: bool) -> int:
        """Adds a trial. A repeat is one that an earlier run of the script has added."""
        content = label([template.state, template.params, template.values, template.system_attrs])
        fingerprint = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
        with self._lock:
            for number, known in self._added.items():
                if known == fingerprint and skips_repeat:
                    del self._added[number]
                    self._trials[number].system_attrs.update(template.system_attrs)
                    return number
            report = _convert.to_report(template, self._metrics, "it had failed or was running when it was added")
            report["attributes"] = encode_attributes({**_convert.to_attributes(template), ADDED: fingerprint})
            if fixed := template.system_attrs.get("fixed_params"):
                known_params = {name: label(it) for name, it in fixed.items() if name in self.status.spec["space"]}
                report["definition"]["params"] = {**_wire.encode_params(known_params), **report["definition"]["params"]}
            curve = template.intermediate_values.items()
            steps = [{"step": step, "metrics": _wire.encode_metrics({self._metric: value})} for step, value in curve]
            added = {"report": report, "steps": steps, "pending": template.state == TrialState.WAITING}
            number = int(self.study.call("AddTrials", trials=[added])["first"]) - 1
            if number > len(self._trials):
                self._refresh()
                self._added.pop(number, None)
            self._trials[number : number + 1] = [own := copy.deepcopy(template)]
            own.number = own._trial_id = number
        return number

    def _edit(self, number: int, **changes: dict[Any, Any]) -> None:
        """Adds to some of a running trial's dicts. Readers may hold the trial as it was."""
        with self._lock:
            self._assignment(number)
            trial = self._trials[number] = copy.copy(self._trials[number])
            for name, more in changes.items():
                setattr(trial, name, {**getattr(trial, name), **more})

    def _assignment(self, number: int) -> Assignment:
        self.check_trial_is_updatable(number, self.get_trial(number).state)
        if number not in self.assignments:
            raise RuntimeError(f"trial {number} can be changed only by the study that asked for it")
        return self.assignments[number]

    def set_trial_param(
        self, trial_id: int, param_name: str, param_value_internal: float, distribution: BaseDistribution
    ) -> None:
        known = self.status.spec["space"].get(param_name)
        # The oracle would refuse this only after the training.
        if known and ("min" in known) == isinstance(distribution, CategoricalDistribution):
            raise ValueError(f"`{param_name}` was a {known['type']} in earlier trials, and cannot be {distribution}")
        value = distribution.to_external_repr(param_value_internal)
        self._edit(trial_id, params={param_name: value}, distributions={param_name: distribution})

    def set_trial_intermediate_value(self, trial_id: int, step: int, intermediate_value: float) -> None:
        self._edit(trial_id, intermediate_values={step: intermediate_value})
        if not (assignment := self._assignment(trial_id)).has_ended:
            assignment.report({self._metric: intermediate_value}, step=step)

    def set_trial_user_attr(self, trial_id: int, key: str, value: Any) -> None:
        self._edit(trial_id, user_attrs={key: value})

    def set_trial_system_attr(self, trial_id: int, key: str, value: Any) -> None:
        self._edit(trial_id, system_attrs={key: value})

    def set_trial_state_values(self, trial_id: int, state: TrialState, values: Sequence[float] | None = None) -> bool:
        if not state.is_finished():
            # The oracle hands out the waiting trials itself.
            return False
        assignment, error = self._assignment(trial_id), self.errors.pop(trial_id, None)
        trial = copy.copy(self._trials[trial_id])
        trial.state, trial.values, trial.datetime_complete = state, values, datetime.datetime.now()
        if isinstance(error, KeyboardInterrupt):
            self.release(trial_id)
            return True
        message = f"{type(error).__name__}: {error}" if error else "the objective gave no number"
        try:
            assignment.end(_convert.to_report(trial, self._metrics, message), _convert.to_attributes(trial))
        except TunerError as refusal:
            # Another process has taken the trial over, after this one was silent for too long.
            if refusal.code != "aborted":
                assignment.release()
                raise
        finally:
            with self._lock:
                self._trials[trial_id] = trial
                del self.assignments[trial_id]
        return True

    def release(self, number: int) -> None:
        """Hands a trial back, to be run again."""
        with self._lock:
            assignment = self.assignments.pop(number)
            trial = self._trials[number] = copy.copy(self._trials[number])
            trial.state, trial.params, trial.distributions = TrialState.WAITING, {}, {}
        assignment.release()

    def get_trial(self, trial_id: int) -> FrozenTrial:
        return self._trials[trial_id]

    def get_all_trials(
        self, study_id: int, deepcopy: bool = True, states: Container[TrialState] | None = None
    ) -> list[FrozenTrial]:
        with self._lock:
            self._refresh()
            trials = [trial for trial in self._trials if states is None or trial.state in states]
        return copy.deepcopy(trials) if deepcopy else trials

    def get_study_id_from_name(self, study_name: str) -> int:
        return 0

    def get_study_name_from_id(self, study_id: int) -> str:
        return self.study.name

    def get_study_directions(self, study_id: int) -> list[StudyDirection]:
        return [StudyDirection[objective["goal"].upper()] for objective in objectives(self.status.spec)]

    def get_study_user_attrs(self, study_id: int) -> dict[str, Any]:
        attributes = self.study.status().spec.get("attributes", {})
        return {name: value for name, value in attributes.items() if name not in (OWN, "_imported")}

    def get_study_system_attrs(self, study_id: int) -> dict[str, Any]:
        return dict(self.own_attribute().get("system_attrs", {}))

    def set_study_user_attr(self, study_id: int, key: str, value: Any) -> None:
        self.update(attributes={key: value})

    def set_study_system_attr(self, study_id: int, key: str, value: Any) -> None:
        self.update(own={"system_attrs": {**self.get_study_system_attrs(study_id), key: value}})

    def _refuse(self, *arguments: object, **named: object) -> NoReturn:
        raise NotImplementedError("this storage holds one study; `tuner_oracle.open()` lists and deletes studies")

    create_new_study = delete_study = get_all_studies = _refuse
