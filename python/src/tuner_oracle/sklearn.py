"""A search for scikit-learn, in which each fold of a candidate is an execution."""

from __future__ import annotations

import functools
import io
import time
from collections.abc import Mapping
from typing import Any

import joblib
import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, check_cv
from sklearn.utils import check_random_state, indexable

from ._environment import execution
from ._function.pickler import SteadyPickler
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
        name: The start of the study's name, which ends in a hash of the estimator, the data and the settings.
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
        self._validate_params()
        X, y, groups = indexable(X, y, groups)
        folds = list(check_cv(self.cv, y, classifier=is_classifier(self.estimator)).split(X, y, groups))
        self.multimetric_ = isinstance(self.scoring, (list, tuple, dict))
        if self.multimetric_ and not (isinstance(self.refit, str) and self.refit in self.scoring):
            raise ValueError(f"with several scores, `refit` must name the one to search by, and it is {self.refit!r}")
        metric = self.refit if self.multimetric_ else "score"
        candidates = _Candidates(self.param_distributions)
        options = {"scoring": self.scoring, "return_train_score": self.return_train_score, "error_score": "raise"}
        template, data = GridSearchCV(clone(self.estimator), {}, refit=False, **options), (X, y, folds, params)
        fit_fold = functools.partial(_fit_fold, template, candidates, data)
        seed = 0 if self.random_state is None else int(check_random_state(self.random_state).randint(2**31))
        keys: dict[str, Any] = {
            "name": f"{self.name or type(self.estimator).__name__}-{_hash(template, candidates, data, metric, seed)}",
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
            best = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
            self.best_estimator_ = best.fit(X, y, **params)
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

    def objects(self) -> list[Any]:
        """What tells these candidates from others with the same space."""
        quantiles = [it.ppf([0.01, 0.3, 0.5, 0.99]).tolist() for it in self._by_quantile.values()]
        return [quantiles, [it.choices.values for it in self.space.values() if it.choices]]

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


def _fit_fold(template: Any, candidates: _Candidates, data: Any, params: dict[str, Any]) -> dict[str, float]:
    """A search of one candidate on one fold scores it exactly as scikit-learn's own would."""
    X, y, folds, fit_params = data
    grid = {name: [value] for name, value in candidates.settings(params).items()}
    search = template.set_params(param_grid=grid, cv=[folds[execution().number - 1]]).fit(X, y, **fit_params)
    return {
        name.removeprefix("mean_"): values[0] for name, values in search.cv_results_.items() if name.startswith("mean_")
    }


def _results(trials: list[Trial], candidates: _Candidates, error_score: float) -> dict[str, Any]:
    """`cv_results_`. A candidate that racing has ended has no mean."""
    settings = [candidates.settings(trial.params) for trial in trials]
    results: dict[str, Any] = {"params": settings}
    for name in dict.fromkeys(name for each in settings for name in each):
        values = [each[name] for each in settings if name in each]
        kind = np.array(values).dtype if all(isinstance(value, (int, float)) for value in values) else object
        column = results[f"param_{name}"] = np.ma.MaskedArray(np.empty(len(trials), kind), mask=True)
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


def _hash(template: Any, candidates: _Candidates, *plain: object) -> str:
    """joblib's hash is steady for data, but cannot take lambdas or a script's own classes."""
    SteadyPickler(code := io.BytesIO()).dump((template, candidates.objects()))
    return str(joblib.hash((code.getvalue(), repr(candidates.space), plain)))[:12]
