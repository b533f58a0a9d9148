"""The callbacks, each with its real library."""

import json
from pathlib import Path

import pytest

import tuner_oracle as to

SCRIPT = Path(__file__).parent / "scripts/callbacks.py"


@pytest.mark.parametrize(
    ("library", "objective"),
    [
        ("lightning", "loss"),
        ("transformers", "eval_loss"),
        ("xgboost", "validation_0-logloss"),
        ("lightgbm", "valid_0-binary_logloss"),
    ],
)
def test_a_killed_training_repeats_no_step_and_ends_as_an_unbroken_one(cluster, library, objective):
    killed, whole = map(json.loads, cluster.run("python", SCRIPT, library, objective).splitlines())
    assert (killed["attempts"], whole["attempts"]) == (3, 1)
    assert (cluster.folder / "trained-killed").read_text().split() == list(whole["curve"]) == ["1", "2", "3", "4"]
    assert killed["curve"] == pytest.approx(whole["curve"], rel=1e-5)
    assert killed["model"] == pytest.approx(whole["model"], rel=1e-5)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_patience_makes_training_return_so_that_final_metrics_are_kept(client, library):
    def train(params):
        import lightgbm
        import numpy as np
        import xgboost

        import tuner_oracle.lightgbm
        import tuner_oracle.xgboost

        x, y, other = np.random.rand(100, 2), np.random.rand(100), np.random.rand(100)
        if library == "xgboost":
            callbacks, valid = [tuner_oracle.xgboost.TunerCallback(10**6)], [(xgboost.DMatrix(x, other), "valid_0")]
            xgboost.train({}, xgboost.DMatrix(x, y), 10**6, evals=valid, callbacks=callbacks)
        else:
            callbacks, valid = [tuner_oracle.lightgbm.TunerCallback()], [lightgbm.Dataset(x, other)]
            lightgbm.train({"metric": "rmse"}, lightgbm.Dataset(x, y), 10**6, valid_sets=valid, callbacks=callbacks)
        return {"returned": 1}

    study = to.tune(train, name="s", objective="valid_0-rmse", goal="minimize", patience=3, grace=60)
    assert study.best().metrics["returned"] == 1
