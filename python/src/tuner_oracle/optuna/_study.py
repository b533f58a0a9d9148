"""An `optuna.Study` whose trials an oracle chooses and keeps."""

from __future__ import annotations

import contextlib
import pickle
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
from .._errors import NotFound
from ._naming import default_name
from ._sampler import Sampler, counterpart, seed_of
from ._storage import BudgetUsedUp, Storage

_LOG = optuna.logging.get_logger("optuna.tuner_oracle")
# Optuna tries no trial twice, and its `catch` decides whether a failure ends the search.
_FAILURE_KEYS: dict[str, Any] = {"max_retries": 0, "max_consecutive_failures": 2**31 - 1}


class Study(optuna.Study):  # type: ignore[misc]
    """From `create_study` or `load_study`. `tuner` is the same study in this package's own terms.

    `n_trials` counts from where the study stood when the script first ran, so a script that is run again finishes
    what it had begun. With `adds`, it counts from now on, unless an earlier run was cut short.
    """

    def __init__(self, study: _study.Study, sampler: BaseSampler | None, pruner: BasePruner | None, adds: bool) -> None:
        self.tuner, storage = study, Storage(study)
        self._kind = counterpart(sampler)
        super().__init__(study.name, storage, Sampler(storage) if self._kind else sampler, pruner)
        status, start = storage.status, storage.own_attribute().get("start")
        was_cut_short = status.ended < status.spec.get("max_trials", 0)
        self._start: int = status.ended if start is None or (adds and not was_cut_short) else start
        """The trials that had ended when the script first ran."""
        self._position = self._start
        """Those that would have ended by now, had it run only once."""
        self._is_optimizing = False
        kept = f"Kept {status.ended} trials of" if status.trials else "Starting"
        _LOG.info(f"{kept} `{study.name}`. Dashboard: {study.url}")

    def optimize(
        self, func: Callable[[optuna.Trial], Any], n_trials: int | None = None, *arguments: Any, **options: Any
    ) -> None:
        """As Optuna's, but a trial that has ended in an earlier run of the script counts towards `n_trials`."""
        storage: Storage = self._storage

        def objective(trial: optuna.Trial) -> Any:
            try:
                return func(trial)
            except BaseException as error:
                storage.errors[trial.number] = error
                raise

        ended, held = self.tuner.status().ended, set(storage.assignments)
        target = None if n_trials is None else self._position + n_trials
        left = None if target is None else target - ended
        if left is not None and left <= 0:
            self._position = target or 0
            return
        self._set_budget(target and target + len(held))
        self._is_optimizing = True
        try:
            with contextlib.suppress(BudgetUsedUp):
                super().optimize(objective, left, *arguments, **options)
            # A timeout or `stop` has ended it on purpose.
            if not (status := self.tuner.status()).running and status.trials:
                storage.update(max_trials=status.ended or None)
        finally:
            self._is_optimizing = False
            for number in set(storage.assignments) - held:
                storage.release(number)
            self._position = self.tuner.status().ended

    def ask(self, *arguments: Any, **options: Any) -> optuna.Trial:
        if not self._is_optimizing:
            self._position += 1
            if "max_trials" in self._storage.status.spec or "start" not in self._storage.own_attribute():
                self._set_budget(None)
        return super().ask(*arguments, **options)

    def add_trial(self, trial: FrozenTrial) -> None:
        """As Optuna's, which `enqueue_trial` calls too. What an earlier run of the script has added is not repeated."""
        trial._validate()
        self._prepare()
        self._storage.add(trial, self._start)
        self._position += trial.state.is_finished()

    def _prepare(self) -> None:
        if self._storage.own_attribute().get("start") != self._start:
            self._set_budget(self._storage.status.spec.get("max_trials"))

    def _set_budget(self, trials: int | None) -> None:
        if not self._storage.status.spec.get("define_by_run"):
            raise ValueError(f"`{self.study_name}` has a space of its own, so it can be read here but not optimized")
        self._storage.update(
            own={"start": self._start}, max_trials=trials, sampler=self._kind or "random", **_FAILURE_KEYS
        )

    def __reduce__(self) -> Any:
        """A pickle is a copy in memory, which needs no oracle."""
        sampler = None if self._kind else self.sampler
        copy = optuna.create_study(
            study_name=self.study_name, direction=self.direction, sampler=sampler, pruner=self.pruner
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
    goals = [each for each in [direction, *(directions or [])] if each is not None]
    if len(goals) > 1:
        raise NotImplementedError(f"a study on an oracle has one objective, and this one has {len(goals)} directions")
    goal = str(getattr(goals[0], "name", goals[0])).lower() if goals else None
    client, name = _reach(oracle, dir, token, storage), study_name or default_name()
    try:
        study = client.study(name)
    except NotFound:
        keys = {"define_by_run": True, "seed": seed_of(sampler), **_FAILURE_KEYS}
        study = client.create_study(name, goal=goal or "minimize", **keys)
    stored = study.status().spec["objective"]["goal"]
    if stored != (goal or (stored if load_if_exists else "minimize")):
        raise ValueError(f"there is a study `{name}` already, and its direction is {stored}; choose another name")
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
