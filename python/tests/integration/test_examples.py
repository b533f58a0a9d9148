"""The examples in Python, cut to one trial."""

import re
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"


def run_one_trial(cluster, example):
    for name in (example, "digits"):
        shutil.copytree(EXAMPLES / name, cluster.folder / name, ignore=shutil.ignore_patterns("tuner-data"))
    study = cluster.folder / example / "study.yaml"
    study.write_text(re.sub(r"max_trials: \d+", "max_trials: 1", study.read_text()))
    cluster.run("tuner", "run", study, "--workers", 2)
    [trial] = cluster.trials(f"{example}-digits")
    return trial


def test_the_keras_example_learns_and_its_space_is_the_one_that_it_declares(cluster):
    trial = run_one_trial(cluster, "keras")
    assert trial["score"] > 0.8
    space = cluster.run("python", "-m", "tuner_oracle", "space", "keras/train.py:build_model")
    assert f"\n{space}\n" in (EXAMPLES / "keras/study.yaml").read_text()


def test_the_scikit_learn_example_scores_as_cross_validation_does(cluster):
    from sklearn.datasets import load_digits
    from sklearn.model_selection import StratifiedKFold, cross_val_score
    from sklearn.svm import SVC

    trial = run_one_trial(cluster, "sklearn")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = cross_val_score(SVC(**trial["params"]), *load_digits(return_X_y=True), cv=folds)
    assert [execution["score"] for execution in trial["executions"]] == pytest.approx(list(scores))
    cluster.run("tuner", "model", "sklearn-digits", "--out", "model")
    assert (cluster.folder / "model/model.joblib").is_file()


def test_the_pytorch_example_learns(cluster):
    assert run_one_trial(cluster, "pytorch")["score"] < 0.5
