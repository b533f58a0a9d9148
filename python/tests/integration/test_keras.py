"""Keras scripts with the callback, under real workers."""

import json
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent / "scripts"


def test_a_killed_worker_costs_no_finished_epoch(cluster):
    oracle = cluster.oracle("--lease-ttl", "3s")
    study = cluster.study(
        name="epochs",
        objective={"metric": "val_loss", "goal": "minimize"},
        executions_per_trial=3,
        sampler="grid",
        space={"lr": {"type": "choice", "values": [0.01, 0.1]}},
        train={"command": ["python", str(SCRIPTS / "counted_epochs.py")], "max_steps": 5},
    )
    cluster.run("tuner", "create", study, "--oracle", oracle.address)
    worker = ["tuner-worker", "--oracle", oracle.address, "--study", "epochs", "--devices", "cpu", "--allow-commands"]

    def is_at_epoch_3():
        executions = [execution for trial in cluster.trials("epochs") for execution in trial["executions"]]
        is_saved = any((one["number"], one["checkpoint_step"]) == (2, 3) for one in executions)
        return is_saved and (cluster.folder / "hung").exists()

    first = cluster.start(*worker, "--dir", "first")
    first.wait_until("epoch 3 of the second execution was saved", is_at_epoch_3)
    first.kill()
    assert cluster.start(*worker, "--dir", "empty").wait() == 0

    epochs = sorted(json.loads(line) for line in (cluster.folder / "epochs.jsonl").read_text().splitlines())
    assert len(epochs) == 30
    # The optimizer's count of batches, two an epoch, shows that its state was resumed as well.
    assert epochs == [[trial, run, epoch, 2 * epoch] for trial in (1, 2) for run in (1, 2, 3) for epoch in range(1, 6)]
    trials = cluster.trials("epochs")
    executions = [execution for trial in trials for execution in trial["executions"]]
    assert [trial["state"] for trial in trials] == ["completed"] * 2
    assert [(one["attempts"], one["steps"]) for one in executions] == [(1, 5), (2, 5), *[(1, 5)] * 4]
    assert [one["metrics"]["held_out"] for one in executions] == pytest.approx([one["score"] for one in executions])


def test_a_script_that_runs_out_of_patience_reports_the_final_metrics_of_its_best_epoch(cluster):
    study = cluster.study(
        name="plateau",
        objective={"metric": "score", "goal": "maximize"},
        train={"command": ["python", str(SCRIPTS / "plateau.py")], "patience": 2, "grace": "4m"},
    )
    cluster.run("tuner", "run", study)
    [execution] = cluster.trials("plateau")[0]["executions"]
    assert [execution[key] for key in ("state", "attempts", "best_step", "steps")] == ["completed", 1, 2, 4]
    assert execution["metrics"]["loss_after_fit"] == pytest.approx(execution["metrics"]["val_loss"])
    cluster.run("tuner", "model", "plateau", "--out", "model")
    assert json.loads((cluster.folder / "model/fit.json").read_text())["epochs_done"] == 2
    assert (cluster.folder / "model/model.keras").is_file()
