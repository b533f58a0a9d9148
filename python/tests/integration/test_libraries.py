"""Scripts that know nothing of the tuner, and print only what their library prints, tuned with a study file alone."""

import csv
import json
import os
import signal
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent / "scripts"
EXACT = 1e-7


def command(library, *options):
    return ["python", str(SCRIPTS / f"train_{library}.py"), "--out=out/{trial}", *options]


def history(*keys):
    def read(folder):
        found = json.loads((folder / "history.json").read_text())
        for key in keys:
            found = found[key]
        return found

    return read


def lightning_losses(folder):
    rows = csv.DictReader((folder / "metrics.csv").read_text().splitlines())
    return [float(row["val_loss"]) for row in rows if row["val_loss"]]


def transformers_losses(folder):
    rows = json.loads((folder / "trainer_state.json").read_text())["log_history"]
    return [row["eval_loss"] for row in rows if "eval_loss" in row]


def run_without_warnings(cluster, study):
    process = cluster.start("tuner", "run", study, "--workers", 1)
    assert process.wait() == 0
    assert "warning" not in process.output().lower()


def tune(cluster, metric, lr, read_curve, precision, **train):
    """A good learning rate wins with the library's own curve, and one that learns nothing is pruned."""
    study = cluster.study(
        name="s",
        objective={"metric": metric, "goal": "minimize"},
        sampler="grid",
        scheduler={"type": "asha", "min_steps": 2},
        space={"lr": {"type": "choice", "values": [lr, 1e-6]}},
        train=train,
    )
    run_without_warnings(cluster, study)
    good, bad = cluster.trials("s")
    assert (good["state"], bad["state"]) == ("completed", "pruned")

    expected = read_curve(cluster.folder / "out/1")
    assert good["score"] == pytest.approx(min(expected), abs=precision)
    rows = [json.loads(line) for line in cluster.run("tuner", "trace", "s").splitlines()]
    curves = [
        [row["metrics"][metric] for row in rows if row["trial"] == n and metric in row["metrics"]] for n in (1, 2)
    ]
    assert curves[0] == pytest.approx(expected, abs=precision)
    assert len(curves[1]) <= 3 < len(expected)


@pytest.mark.parametrize("options", [[], ["--verbose=2"]])
def test_keras(cluster, options):
    tune(cluster, "val_loss", 0.1, history("val_loss"), 1e-4, command=command("keras", *options), max_steps=5)


@pytest.mark.parametrize("bar", [[], ["--tqdm"]], ids=["rich", "tqdm"])
def test_lightning(cluster, bar):
    tune(cluster, "val_loss", 0.5, lightning_losses, 1e-3, command=command("lightning", *bar), max_steps=5)


@pytest.mark.parametrize("options", [[], ["--eval-steps=8"]], ids=["epochs", "steps"])
def test_transformers(cluster, options):
    tune(cluster, "eval_loss", 0.003, transformers_losses, 1e-4, command=command("transformers", *options))


@pytest.mark.parametrize(
    ("interface", "metric", "keys"),
    [
        ("sklearn", "validation_1-logloss", ["validation_1", "logloss"]),
        ("train", "eval-logloss", ["eval", "logloss"]),
        ("cv", "test-logloss", ["test-logloss-mean"]),
    ],
)
def test_xgboost(cluster, interface, metric, keys):
    train = command("xgboost", f"--interface={interface}")
    tune(cluster, metric, 0.5, history(*keys), 1e-5, command=train, max_steps=12)


def test_lightgbm_which_stops_early_and_repeats_its_best_line(cluster):
    curve = history("valid_1", "binary_logloss")
    tune(cluster, "valid_1's binary_logloss", 0.3, curve, 1e-6, command=command("lightgbm"), max_steps=30)


@pytest.mark.parametrize(
    ("library", "file", "metric", "lr", "curve"),
    [
        ("keras", "training.csv", "val_loss", 0.1, history("val_loss")),
        ("lightning", "metrics.csv", "val_loss", 0.5, lightning_losses),
        ("transformers", "trainer_state.json", "eval_loss", 0.003, transformers_losses),
    ],
)
def test_a_library_s_own_file_gives_every_digit(cluster, library, file, metric, lr, curve):
    tune(cluster, metric, lr, curve, EXACT, command=command(library), metrics={"file": f"out/{{trial}}/{file}"})


@pytest.mark.parametrize("bar", [[], ["--tqdm"]], ids=["rich", "tqdm"])
def test_lightning_is_not_complete_when_a_stranger_ends_it(cluster, bar):
    noting_pid = ["sh", "-c", 'echo $$ > pid; exec "$@"', "sh"]
    study = cluster.study(
        name="s",
        objective={"metric": "val_loss", "goal": "minimize"},
        max_trials=1,
        max_retries=0,
        train={"command": [*noting_pid, *command("lightning", "--epochs=1000000", *bar)]},
    )
    run, table = cluster.start("tuner", "run", study), cluster.folder / "out/1/metrics.csv"
    run.wait_until("the third epoch", lambda: table.exists() and "\n2," in table.read_text())
    os.kill(int((cluster.folder / "pid").read_text()), signal.SIGTERM)
    assert run.wait() == 1
    assert "was told to end" in run.output()
    assert [trial["state"] for trial in cluster.trials("s")] == ["failed"]


def test_hydra_gets_each_value_as_it_is_and_a_folder_for_each_trial(cluster):
    note, schedule = "it's 1e-3, a=[b] \\", {"kind": "cosine", "warmup": [1, 2]}
    study = cluster.study(
        name="s",
        objective={"metric": "val_loss", "goal": "minimize"},
        sampler="grid",
        space={
            "model.hidden": [[4], [4, 4]],
            "model.depth": [None, 2],
            "optimizer.shift": -1e-05,
            "++optimizer.schedule": {"type": "fixed", "value": schedule},
            "note": note,
        },
        train={"command": ["python", str(SCRIPTS / "train_hydra.py")], "style": "hydra"},
    )
    run_without_warnings(cluster, study)
    seen = [json.loads(path.read_text()) for path in (cluster.folder / "seen").iterdir()]
    assert len({one["folder"] for one in seen}) == 4
    for trial in cluster.trials("s"):
        model = {"hidden": trial["params"]["model.hidden"], "depth": trial["params"]["model.depth"]}
        config = {"model": model, "optimizer": {"shift": -1e-05, "schedule": schedule}, "note": note}
        assert config in [one["config"] for one in seen]
        assert trial["score"] == pytest.approx(1e-05 + 1 / sum(model["hidden"]) / (model["depth"] or 5) / 3)
