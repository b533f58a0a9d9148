"""A search for scikit-learn, in which each fold of a candidate is an execution."""

from __future__ import annotations

import functools
import time
from collections.abc import Mapping
from typing import Any

import joblib
import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import RandomizedSearchCV, check_cv, cross_validate
from sklearn.utils import check_random_state, indexable

from ._environment import execution
from ._records import Trial
from ._space import Choice, Float, Int, Parameter
from ._tune import tune

__all__ = ["TunerSearchCV"]

# The parameter that picks one of several `param_distributions`.
_GRID = "grid"
# A quantile stays this far from 0 and 1, at which a distribution may have no end.
_TAIL = 1e-4


class TunerSearchCV(RandomizedSearchCV):  # type: ignore[misc]
    """As `RandomizedSearchCV`, but the scores so far choose each candidate, and a search that is killed goes on.

    Args:
        param_distributions: Lists, SciPy's distributions, or this package's `Float`, `Int` and `Choice`.
        n_jobs: How many folds are fitted at once, each in a process of its own.
        name: That of the study. By default it is a hash of the estimator, the data, the folds and the settings.
        study: More keywords for `tune`, such as `dir`, `oracle`, `sampler` or `racing`.

    Attributes:
        study_: The `Study`, beside all that `RandomizedSearchCV` has.
    """

    def __init__(
        self,
        estimator: Any,
        param_distributions: Any,
        *,
        n_iter: int = 10,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: Any = "2*n_jobs",
        random_state: Any = None,
        error_score: Any = np.nan,
        return_train_score: bool = False,
        name: str | None = None,
        study: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(
            estimator,
            param_distributions,
            n_iter=n_iter,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            random_state=random_state,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.name, self.study = name, study

    def fit(self, X: Any, y: Any = None, *, groups: Any = None, **params: Any) -> TunerSearchCV:
        """Searches, and then fits the best candidate on all the data. `params` go to the estimator's `fit`."""
        X, y, groups = indexable(X, y, groups)
        folds = list(check_cv(self.cv, y, classifier=is_classifier(self.estimator)).split(X, y, groups))
        self.multimetric_ = isinstance(self.scoring, (list, tuple, set, dict))
        if self.multimetric_ and not (isinstance(self.refit, str) and self.refit in self.scoring):
            raise ValueError(f"with several scores, `refit` must name the one to search by, and it is {self.refit!r}")
        metric = self.refit if self.multimetric_ else "score"
        candidates = _Candidates(self.param_distributions)
        options = {"scoring": self.scoring, "params": params, "return_train_score": self.return_train_score}
        fit_fold = functools.partial(_fit_fold, clone(self.estimator), candidates, X, y, folds, options)
        seed = 0 if self.random_state is None else int(check_random_state(self.random_state).randint(2**31))
        keys: dict[str, Any] = {
            "name": self.name or f"{type(self.estimator).__name__}-{_hash(fit_fold, metric, seed)}",
            "max_trials": self.n_iter,
            "executions_per_trial": len(folds),
            "seed": seed,
            "workers": joblib.effective_n_jobs(self.n_jobs),
            "progress": self.verbose > 0,
            "on_error": "abort" if self.error_score == "raise" else "continue",
            "max_consecutive_failures": self.n_iter + 1,
            **(self.study or {}),
        }
        self.study_ = tune(fit_fold, space=candidates.space, objective=f"test_{metric}", goal="maximize", **keys)

        trials = [trial for trial in self.study_.trials(limit=keys["max_trials"]) if trial.has_ended]
        self.cv_results_ = _results(trials, candidates, np.nan if self.error_score == "raise" else self.error_score)
        self.n_splits_ = len(folds)
        scorer = functools.partial(check_scoring, self.estimator)
        named = self.scoring if isinstance(self.scoring, dict) else None
        self.scorer_ = (
            {name: scorer(named[name] if named else name) for name in self.scoring}
            if self.multimetric_
            else scorer(self.scoring)
        )
        if callable(self.refit):
            self.best_index_ = self.refit(self.cv_results_)
        else:
            self.best_index_ = int(self.cv_results_[f"rank_test_{metric}"].argmin())
            self.best_score_ = self.cv_results_[f"mean_test_{metric}"][self.best_index_]
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        if self.refit:
            start = time.perf_counter()
            self.best_estimator_ = _with(self.estimator, self.best_params_).fit(X, y, **params)
            self.refit_time_ = time.perf_counter() - start
            if hasattr(self.best_estimator_, "feature_names_in_"):
                self.feature_names_in_ = self.best_estimator_.feature_names_in_
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A saved search needs no oracle."""
        return {name: value for name, value in super().__getstate__().items() if name != "study_"}


class _Candidates:
    """`param_distributions` as a space."""

    def __init__(self, distributions: Any) -> None:
        grids = [distributions] if isinstance(distributions, Mapping) else list(distributions)
        self.space: dict[str, Parameter] = {_GRID: Choice(range(len(grids)))} if len(grids) > 1 else {}
        self._names: dict[str, str] = {}
        self._by_quantile: dict[str, Any] = {}
        for place, grid in enumerate(grids):
            for name, values in grid.items():
                key = f"{name}@{place}" if len(grids) > 1 else name
                if (parameter := _parameter(name, values)) is None:
                    key = f"{key} quantile"
                    parameter, self._by_quantile[key] = Float(_TAIL, 1 - _TAIL), values
                self.space[key] = parameter.only_when({_GRID: place}) if len(grids) > 1 else parameter
                self._names[key] = name

    def settings(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """The estimator's parameters in a trial."""
        values = {key: value for key, value in params.items() if key in self._names}
        for key in values.keys() & self._by_quantile.keys():
            value = float(self._by_quantile[key].ppf(values[key]))
            values[key] = int(value) if hasattr(self._by_quantile[key], "pmf") else value
        return {self._names[key]: value for key, value in values.items()}


def _parameter(name: str, values: Any) -> Parameter | None:
    """`None` for a distribution that no range can stand for."""
    if isinstance(values, Parameter):
        return values
    if not hasattr(values, "rvs"):
        return Choice(values.tolist() if isinstance(values, np.ndarray) else values)
    if not hasattr(values, "ppf"):
        raise TypeError(f"expected a list, or a distribution with `ppf`, for `{name}`, found {values!r}")
    kind, (low, high) = getattr(getattr(values, "dist", None), "name", None), values.support()
    if kind == "randint":
        return Int(int(low), int(high))
    return Float(low, high, log=kind != "uniform") if kind in ("uniform", "loguniform", "reciprocal") else None


def _with(estimator: Any, settings: dict[str, Any]) -> Any:
    return clone(estimator).set_params(**clone(settings, safe=False))


def _fit_fold(
    estimator: Any,
    candidates: _Candidates,
    X: Any,
    y: Any,
    folds: list[Any],
    options: dict[str, Any],
    params: dict[str, Any],
) -> dict[str, float]:
    fold = folds[execution().number - 1]
    candidate = _with(estimator, candidates.settings(params))
    scores = cross_validate(candidate, X, y, cv=[fold], error_score="raise", **options)
    return {name: values[0] for name, values in scores.items()}


def _results(trials: list[Trial], candidates: _Candidates, error_score: float) -> dict[str, Any]:
    """`cv_results_`. A candidate that racing has ended has no mean."""
    settings = [candidates.settings(trial.params) for trial in trials]
    results: dict[str, Any] = {"params": settings}
    for name in dict.fromkeys(name for each in settings for name in each):
        column = results[f"param_{name}"] = np.ma.MaskedArray(np.empty(len(trials), object), mask=True)
        for row, each in enumerate(settings):
            if name in each:
                column[row] = each[name]
    for metric in dict.fromkeys(name for trial in trials for name in trial.metrics):
        is_score = metric.startswith(("test_", "train_"))
        missing = {trial.number: error_score if is_score and trial.state == "failed" else np.nan for trial in trials}
        table = np.array(
            [[it.metrics.get(metric, missing[trial.number]) for it in trial.executions] for trial in trials]
        )
        results[f"mean_{metric}"], results[f"std_{metric}"] = table.mean(axis=1), table.std(axis=1)
        if is_score:
            results.update({f"split{fold}_{metric}": scores for fold, scores in enumerate(table.T)})
        if metric.startswith("test_"):
            ranks = rankdata(-np.nan_to_num(table.mean(axis=1), nan=-np.inf), method="min")
            results[f"rank_{metric}"] = ranks.astype(np.int32)
    return results


def _hash(fit_fold: Any, *others: object) -> str:
    estimator, candidates, *rest = fit_fold.args
    return str(joblib.hash((estimator, repr(candidates.space), rest, others)))[:12]
