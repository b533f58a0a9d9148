"""An `optuna.Study` whose trials an oracle chooses and keeps."""

from __future__ import annotations

import itertools
import json
import pickle
import types
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import optuna
from optuna.pruners import BasePruner
from optuna.samplers import BaseSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial

from .. import _study
from .._client import Client, reach
from .._endpoint import PathLike
from .._errors import TunerError
from .._function.payload import fingerprint
from .._spec import study_file
from ._naming import default_name
from ._sampler import Sampler, counterpart, seed_of
from ._storage import Storage, objectives

_LOG = optuna.logging.get_logger("optuna.tuner_oracle")
# Optuna tries no trial twice, and its `catch` decides whether a failure ends the search.
_FAILURE_KEYS: dict[str, Any] = {"max_retries": 0, "max_consecutive_failures": 2**31 - 1}


class Study(optuna.Study):  # type: ignore[misc]
    """From `create_study` or `load_study`. `tuner` is the same study in this package's own terms.

    With `adds`, `n_trials` are new ones, as in Optuna. Otherwise they count from where the study stood when the script
    first ran, so that a script which is run again finishes what it had begun.
    """

    def __init__(self, study: _study.Study, sampler: BaseSampler | None, pruner: BasePruner | None, adds: bool) -> None:
        self.tuner, storage = study, Storage(study)
        self._kind, self._adds = counterpart(sampler), adds
        super().__init__(study.name, storage, Sampler(storage) if self._kind else sampler, pruner)
        status = storage.status
        if status.trials and not self._kind:
            # With its seed, it would give the points of the earlier run again.
            self.sampler.reseed_rng()
        self._start: int = storage.own_attribute().get("start", status.ended)
        """The trials that had ended when the script first ran."""
        self._position = self._start
        """Those that would have ended by now, had it run only once."""
        self._calls = itertools.count(1)
        self._is_prepared = self._is_optimizing = False
        kept = f"Kept {status.ended} trials of" if status.trials else "Starting"
        _LOG.info(f"{kept} `{study.name}`. Dashboard: {study.url}")

    def optimize(
        self,
        func: Callable[[optuna.Trial], Any],
        n_trials: int | None = None,
        timeout: float | None = None,
        *arguments: Any,
        **options: Any,
    ) -> None:
        """As Optuna's, but a trial that has ended in an earlier run of the script counts towards `n_trials`."""
        storage: Storage = self._storage

        def objective(trial: optuna.Trial) -> Any:
            try:
                return func(trial)
            except BaseException as error:
                storage.errors[trial.number] = error
                raise

        self._prepare(func)
        ended, held = self.tuner.status().ended, set(storage.assignments)
        # Where each call ended that a timeout or `stop` has ended, or that did not end at its `n_trials`.
        call, other_ends = f"{next(self._calls)} {n_trials} {timeout}", storage.own_attribute().get("ends", {})
        if self._adds:
            self._position, other_ends = ended, {}
        end = other_ends.get(call, None if n_trials is None else self._position + n_trials)
        if end is not None and end <= ended and n_trials != 0:
            self._position = end
            mend = "For more, raise `n_trials` or pass `load_if_exists=True`. To start over, give it a new `study_name`"
            warnings.warn(f"`{self.study_name}` has these trials already, so none is run. {mend}.", stacklevel=2)
            return
        self._is_optimizing = True
        try:
            super().optimize(objective, None if end is None else end - ended, timeout, *arguments, **options)
        finally:
            self._is_optimizing = False
            for number in set(storage.assignments) - held:
                storage.release(number)
            self._position = (status := self.tuner.status()).ended
        # The budget only shows the study as finished. Whoever asks for a trial lifts it.
        budget: dict[str, Any] = {"max_trials": status.trials} if status.ended == status.trials > 0 else {}
        is_as_counted = self._adds or self._position == end
        storage.update(own={} if is_as_counted else {"ends": {**other_ends, call: self._position}}, **budget)

    def ask(self, *arguments: Any, **options: Any) -> optuna.Trial:
        self._prepare()
        # How often an earlier run has asked is not known, so nothing can be counted from its start any more.
        self._adds |= not self._is_optimizing
        return super().ask(*arguments, **options)

    def add_trial(self, trial: FrozenTrial) -> None:
        """As Optuna's, which `enqueue_trial` calls too. What an earlier run of the script has added is not repeated."""
        trial._validate()
        self._prepare()
        self._storage.add(trial, skips_repeat=not self._adds)
        self._position += trial.state.is_finished()

    def _prepare(self, objective: object = None) -> None:
        """Before the first change, so that reading needs no right to write."""
        storage: Storage = self._storage
        if self._is_prepared:
            return
        if not storage.status.spec.get("define_by_run"):
            raise ValueError(f"`{self.study_name}` has a space of its own, so it can be read here but not optimized")
        own: dict[str, Any] = {"start": self._start}
        if isinstance(objective, types.FunctionType):
            own["objective"] = fingerprint([objective])
            if storage.status.completed and storage.own_attribute().get("objective") not in (None, own["objective"]):
                warnings.warn(
                    f"The objective has changed since `{self.study_name}` last ran; its trials stay.", stacklevel=3
                )
        storage.update(own=own, max_trials=None, sampler=self._kind or "random", **_FAILURE_KEYS)
        self._is_prepared = True

    def __reduce__(self) -> Any:
        """A pickle is a copy in memory, which needs no oracle."""
        sampler = None if self._kind else self.sampler
        copy = optuna.create_study(
            study_name=self.study_name, directions=self.directions, sampler=sampler, pruner=self.pruner
        )
        for trial in self.trials:
            copy._storage.create_new_trial(copy._study_id, trial)
        for name, value in self.user_attrs.items():
            copy.set_user_attr(name, value)
        return pickle.loads, (pickle.dumps(copy),)


def create_study(
    *,
    study_name: str | None = None,
    direction: str | StudyDirection | None = None,
    directions: Sequence[str | StudyDirection] | None = None,
    sampler: BaseSampler | None = None,
    pruner: BasePruner | None = None,
    load_if_exists: bool = False,
    storage: object = None,
    dir: PathLike | None = None,
    oracle: str | Client | None = None,
    token: str | None = None,
) -> Study:
    """As `optuna.create_study`, but a study of the same name goes on. `dir`, `oracle` and `token` are as for `tune`."""
    if direction is not None and directions is not None:
        raise ValueError("give `direction` or `directions`, not both")
    goals = [str(getattr(each, "name", each)).lower() for each in [direction, *(directions or [])] if each is not None]
    client, name = _reach(oracle, dir, token, storage), study_name or default_name()
    keys: dict[str, Any] = {"define_by_run": True, "seed": seed_of(sampler)}
    if len(goals) > 1:
        several = {f"value_{index}": goal for index, goal in enumerate(goals)}
        spec, _ = study_file(name, {}, "value", None, {**keys, "objectives": several})
    else:
        spec, _ = study_file(name, {}, "value", goals[0] if goals else "minimize", keys)
    try:
        client.call("CreateStudy", spec=json.dumps(spec))
    except TunerError as refusal:
        if refusal.code != "already_exists":
            raise
    study = client.study(name)
    stored = [objective["goal"] for objective in objectives(study.status().spec)]
    if stored != (goals or (stored if load_if_exists else ["minimize"])):
        direction = " and ".join(stored)
        raise ValueError(f"there is a study `{name}` already, and its direction is {direction}; choose another name")
    return Study(study, sampler, pruner, adds=load_if_exists and study_name is not None)


def load_study(
    *,
    study_name: str,
    sampler: BaseSampler | None = None,
    pruner: BasePruner | None = None,
    storage: object = None,
    dir: PathLike | None = None,
    oracle: str | Client | None = None,
    token: str | None = None,
) -> Study:
    """As `optuna.load_study`. Any study of the oracle can be read in this way, as for `optuna.visualization`."""
    return Study(_reach(oracle, dir, token, storage).study(study_name), sampler, pruner, adds=True)


def _reach(oracle: str | Client | None, folder: PathLike | None, token: str | None, storage: object) -> Client:
    if storage is not None:
        mend = "`tuner import` brings in the trials of an SQLite database"
        warnings.warn(f"`storage` is neither read nor written, since the oracle keeps the study; {mend}", stacklevel=3)
    return reach(oracle, folder, token)
