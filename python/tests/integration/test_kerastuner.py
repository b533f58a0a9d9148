"""Stock KerasTuner workers, with the built oracle as their chief."""

import json

import pytest

import tuner_oracle

# Nothing here knows of the oracle. While the file `hold` exists, the second model to be fitted waits.
KERAS_SCRIPT = """
import json, time
from pathlib import Path

import keras, keras_tuner, numpy as np

x = np.random.default_rng(0).normal(size=(64, 4))
y = x.sum(axis=1, keepdims=True)


class Net(keras_tuner.HyperModel):
    fits = 0

    def build(self, hp):
        model = keras.Sequential([keras.Input((4,))])
        kind = hp.Choice("kind", ["narrow", "wide"])
        for name, least, most in [("narrow", 1, 2), ("wide", 8, 16)]:
            with hp.conditional_scope("kind", [name]):
                units = hp.Int("units", least, most, step=2, sampling="log")
                if kind == name:
                    model.add(keras.layers.Dense(units))
        model.add(keras.layers.Dense(1))
        model.compile(keras.optimizers.SGD(hp.Fixed("lr", 0.05)), "mse")
        return model

    def fit(self, hp, model, *args, **kwargs):
        self.fits += 1
        print("fitting", self.fits, flush=True)
        while self.fits == 2 and Path("hold").exists():
            time.sleep(0.05)
        return model.fit(*args, **kwargs)


tuner = keras_tuner.RandomSearch(Net(), objective="val_loss", max_trials=1, directory="results")
tuner.search(x, y, epochs=2, validation_data=(x, y), verbose=0)
tuner.search_space_summary()
tuner.results_summary()
[model] = tuner.get_best_models()
found = {
    "values": tuner.get_best_hyperparameters()[0].values,
    "units": model.layers[0].units,
    "val_loss": model.evaluate(x, y, verbose=0),
}
Path("found.json").write_text(json.dumps(found))
"""

PLAIN_SCRIPT = """
import time

import keras_tuner


class Search(keras_tuner.RandomSearch):
    def run_trial(self, trial):
        n = trial.hyperparameters.get("n")
        print(f"training {n}", flush=True)
        if self.tuner_id == "doomed":
            time.sleep(3600)
        if n == 2:
            raise RuntimeError("it broke")
        if n == 3:
            raise keras_tuner.errors.FailedTrialError("these settings are out")
        if n == 5:
            self.oracle.update_trial(trial.trial_id, {"default_objective": 0.5})
            return None
        return float("nan") if n == 4 else n


tuner = Search(directory="results")
tuner.search()
print("best", [hp["n"] for hp in tuner.get_best_hyperparameters(10)])
"""


def chief(cluster, port=0):
    oracle = cluster.oracle("--kerastuner", f"demo=127.0.0.1:{port}", "--lease-ttl", "500ms")
    oracle.port = oracle.wait_for_output(r"serving KerasTuner workers on 127\.0\.0\.1:(\d+)\s")[1]
    return oracle


def worker(cluster, oracle, script, name):
    env = {"KERASTUNER_ORACLE_IP": "127.0.0.1", "KERASTUNER_ORACLE_PORT": oracle.port, "KERASTUNER_TUNER_ID": name}
    return cluster.start("python", "-c", script, env=env)


def create(cluster, oracle, metric, **rest):
    study = cluster.study(name="demo", objective={"metric": metric, "goal": "minimize"}, sampler="grid", **rest)
    cluster.run("tuner", "create", study, "--oracle", oracle.address)


def test_a_discovered_conditional_space_is_searched_through_a_killed_oracle(cluster):
    hold = cluster.folder / "hold"
    hold.touch()
    oracle = chief(cluster)
    tuner = worker(cluster, oracle, KERAS_SCRIPT, "tuner0")
    oracle.wait_for_output("workers are waiting for this study")
    create(cluster, oracle, "val_loss")

    tuner.wait_for_output("fitting 2")
    oracle.kill()
    chief(cluster, oracle.port)
    hold.unlink()
    assert tuner.wait() == 0

    trials = cluster.trials("demo")
    assert [trial["params"] for trial in trials] == [
        {"kind": "narrow", "lr": 0.05, "units": 1},
        {"kind": "narrow", "lr": 0.05, "units": 2},
        {"kind": "wide", "lr": 0.05, "units when kind is wide": 8},
        {"kind": "wide", "lr": 0.05, "units when kind is wide": 16},
    ]
    assert [(trial["state"], trial["executions"][0]["attempts"]) for trial in trials] == [("completed", 1)] * 4

    output = tuner.output()
    assert output.count("fitting") == 4
    assert output.count("Score: ") == 4
    assert "Default search space size: 4" in output

    best = min(trials, key=lambda trial: trial["score"])
    found = json.loads((cluster.folder / "found.json").read_text())
    assert found["values"] == {name.split()[0]: value for name, value in best["params"].items()}
    assert found["units"] == found["values"]["units"]
    assert found["val_loss"] == pytest.approx(best["score"], rel=1e-3)


def test_a_study_ends_though_a_worker_is_killed_and_trials_fail(cluster):
    oracle = chief(cluster)
    create(cluster, oracle, "default_objective", space={"n": {"type": "int", "min": 1, "max": 5}}, max_retries=1)
    doomed = worker(cluster, oracle, PLAIN_SCRIPT, "doomed")
    doomed.wait_for_output("training 1")
    survivor = worker(cluster, oracle, PLAIN_SCRIPT, "survivor")
    survivor.wait_for_output("training 5")
    assert "training 1" not in survivor.output()
    doomed.kill()
    assert survivor.wait() == 0

    assert "best [5, 1]" in survivor.output()
    assert [(trial["state"], trial["executions"][0]["attempts"]) for trial in cluster.trials("demo")] == [
        ("completed", 2),
        ("failed", 2),
        ("failed", 1),
        ("failed", 1),
        ("completed", 1),
    ]


def test_a_project_is_brought_in_and_a_function_goes_on_with_it(cluster, client):
    script = """
        import json, keras_tuner

        class Search(keras_tuner.RandomSearch):
            def run_trial(self, trial, **options):
                hp = trial.hyperparameters
                gain = hp.Int("units", 8, 64, step=2, sampling="log") * hp.Float("rate", 0.1, 0.5, step=0.1)
                if hp.Choice("kind", ["a", "b"]) == "b":
                    with hp.conditional_scope("kind", "b"):
                        gain += hp.Boolean("bonus")
                return {"gain": float("nan") if trial.trial_id == "03" else gain, "loss": 1 / gain}

        objective = keras_tuner.Objective("gain", "max")
        search = Search(objective=objective, max_trials=12, seed=1, directory="projects", project_name="old")
        search.search(verbose=0)
        print(json.dumps([[trial.score, trial.hyperparameters.values] for trial in search.oracle.get_best_trials(11)]))
    """
    expected = json.loads(cluster.run("python", cluster.script("search.py", script)).splitlines()[-1])
    wrong = cluster.start("tuner", "import", "projects")
    assert wrong.wait() == 2
    assert "projects/old" in wrong.output()
    (cluster.folder / "study.yaml").write_text(cluster.run("tuner", "import", "projects/old"))
    cluster.run("tuner", "create", "study.yaml")

    study = client.study("old")
    status, found = study.status(), study.trials(state="completed", order_by="best")
    assert (status.completed, status.failed, status.spec["objective"]["goal"]) == (11, 1, "maximize")
    assert [trial.score for trial in found] == [score for score, _ in expected]
    assert found[0].params == expected[0][1]
    space = status.spec["space"]
    assert (space["units"]["values"], space["bonus"]["when"]) == ([8, 16, 32, 64], {"kind": ["b"]})
    tuner_oracle.tune(lambda params: 99, name="old", space=space, objective="gain", goal="maximize", max_trials=13)
    assert study.best().number == 13
