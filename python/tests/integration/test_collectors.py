"""Scripts that do not use the package, and report through the real TensorBoard, tensorboardX and cloudml-hypertune."""

import json
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent / "scripts"


@pytest.mark.parametrize("keras", [2, 3])
def test_the_objective_is_found_in_tensorboard_in_graph_and_in_eager_mode(cluster, keras):
    study = cluster.study(
        name="board",
        objective={"metric": "val_accuracy", "goal": "maximize"},
        sampler="grid",
        space={"mode": {"type": "choice", "values": ["graph", "eager"]}, "keras": keras},
        train={"command": ["python", str(SCRIPTS / "tensorboard_only.py"), "--log-dir={log_dir}"]},
    )
    cluster.run("tuner", "run", study, "--workers", 2)
    trials = cluster.trials("board")
    assert [trial["params"]["mode"] for trial in trials] == ["graph", "eager"]
    for trial in trials:
        history = json.loads((cluster.folder / f"{trial['params']['mode']}.json").read_text())
        [execution] = trial["executions"]
        assert trial["score"] == pytest.approx(max(history["val_accuracy"]))
        for name in ("loss", "val_loss"):
            assert execution["metrics"][name] == pytest.approx(history[name][execution["best_step"]])


def test_the_objective_is_found_in_hypertune_s_file(cluster):
    study = cluster.study(
        name="hypertune",
        objective={"metric": "val/accuracy", "goal": "maximize"},
        sampler="grid",
        space={"peak": {"type": "choice", "values": [4, 8]}},
        train={"command": ["python", str(SCRIPTS / "hypertune_only.py")]},
    )
    cluster.run("tuner", "run", study, "--workers", 2)
    executions = [trial["executions"][0] for trial in cluster.trials("hypertune")]
    assert [(one["best_step"], one["steps"], one["metrics"]) for one in executions] == [
        (4, 10, {"val/accuracy": 0.4, "loss": 1 / 4}),
        (8, 10, {"val/accuracy": 0.8, "loss": 1 / 8}),
    ]


def test_tensorboardx_is_read_and_said_to_be_too_late_for_a_scheduler(cluster):
    study = cluster.study(
        name="late",
        objective={"metric": "val_loss", "goal": "minimize"},
        scheduler="asha",
        train={"command": ["python", str(SCRIPTS / "tensorboardx_only.py"), "{log_dir}"]},
    )
    run = cluster.start("tuner", "run", study)
    assert run.wait() == 0
    assert "flush_secs" in run.output()
    assert [trial["score"] for trial in cluster.trials("late")] == [0.25]
