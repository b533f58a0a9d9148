"""`TunerSearchCV` in the place of `RandomizedSearchCV`."""

import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tuner_oracle.sklearn import TunerSearchCV

X, Y = load_iris(return_X_y=True, as_frame=True)


def test_its_results_are_those_of_scikit_learn_for_the_same_candidates(client):
    pipeline = Pipeline([("scale", StandardScaler()), ("model", SVC())])
    grids = [
        {"model": [SVC()], "model__C": stats.loguniform(1e-2, 1e2), "model__gamma": stats.expon(scale=0.1)},
        {
            "model": [LogisticRegression()],
            "model__max_iter": stats.randint(200, 300),
            "scale": [None, StandardScaler()],
        },
    ]
    options = {
        "scoring": ["accuracy", "f1_macro"],
        "refit": "accuracy",
        "cv": GroupKFold(3),
        "return_train_score": True,
    }
    groups = np.arange(len(X)) % 7
    search = TunerSearchCV(pipeline, grids, n_iter=6, n_jobs=2, **options).fit(X, Y, groups=groups)

    candidates = [{name: [value] for name, value in each.items()} for each in search.cv_results_["params"]]
    expected = GridSearchCV(pipeline, candidates, **options).fit(X, Y, groups=groups)
    assert search.cv_results_.keys() == expected.cv_results_.keys()
    for key in (key for key in expected.cv_results_ if "_test_" in key or "_train_" in key):
        assert search.cv_results_[key] == pytest.approx(expected.cv_results_[key]), key
    assert (search.best_index_, search.score(X, Y)) == (expected.best_index_, expected.score(X, Y))
    assert list(pickle.loads(pickle.dumps(search)).predict(X)) == list(expected.predict(X))
    assert [len(trial.executions) for trial in search.study_.trials()] == [3] * 6

    again = clone(search).fit(X, Y, groups=groups)
    assert list(again.cv_results_["mean_fit_time"]) == list(search.cv_results_["mean_fit_time"])


def test_a_candidate_that_fails_ranks_last_and_nested_searches_keep_apart(client):
    search = TunerSearchCV(SVC(), {"C": [-1, 1]}, cv=2)
    assert cross_val_score(search, X, Y, cv=2).min() > 0.9
    assert len(client.studies()) == 2
    results = search.fit(X, Y).cv_results_
    assert dict(zip(results["param_C"], results["rank_test_score"])) == {-1: 2, 1: 1}


def test_weights_and_lambdas_count_as_in_scikit_learn_and_another_search_is_another_study(client):
    weights = np.where(Y == 1, 20.0, 1)
    expected = GridSearchCV(SVC(), {"C": [0.01]}, cv=2).fit(X, Y, sample_weight=weights).best_score_
    assert TunerSearchCV(SVC(), {"C": [0.01]}, cv=2).fit(X, Y, sample_weight=weights).best_score_ == expected

    def gamma_as_scored(scale, factor):
        options = {"n_iter": 1, "cv": 2, "name": "same", "scoring": lambda model, x, y: factor * model.gamma}
        search = TunerSearchCV(SVC(), {"gamma": stats.expon(scale=scale)}, **options).fit(X, Y)
        return search.best_score_ / search.best_params_["gamma"]

    assert [gamma_as_scored(1, 1), gamma_as_scored(9, 1), gamma_as_scored(9, 2)] == pytest.approx([1, 1, 2])


def test_another_process_finds_the_same_study_wherever_its_script_has_moved(cluster):
    script = """
        from sklearn.datasets import load_iris
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import FunctionTransformer
        from sklearn.svm import SVC
        from tuner_oracle.sklearn import TunerSearchCV

        DROP = {"a", "b", "c", "d"}
        model = make_pipeline(FunctionTransformer(lambda x: x * len(DROP)), SVC())
        search = TunerSearchCV(model, {"svc__C": [1]}, cv=2, scoring="f1_macro")
        print(search.fit(*load_iris(return_X_y=True)).study_.name)
    """
    first, second = cluster.script("first.py", script), cluster.script("second.py", "\n" + script)
    names = [cluster.run("python", file, env={"PYTHONHASHSEED": seed}) for file, seed in [(first, "1"), (second, "2")]]
    assert names[0] == names[1]
