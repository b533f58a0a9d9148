"""A real torchrun job on two workers."""

import json
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[3] / "examples/torchrun/train.py"

# The example, held before its third epoch while a file says so.
HELD = f"""
    import os, runpy, time
    import tuner_oracle

    report = tuner_oracle.report

    def report_and_wait(*arguments, step, **metrics):
        report(*arguments, step=step, **metrics)
        while step == 2 and os.path.exists("hold"):
            time.sleep(0.05)

    tuner_oracle.report = report_and_wait
    runpy.run_path({str(EXAMPLE)!r}, run_name="__main__")
"""


def test_a_job_whose_worker_is_killed_ends_with_the_score_of_an_unbroken_one(cluster, wait_until):
    oracle = cluster.oracle("--lease-ttl", "8s")
    train = {"command": ["torchrun", str(cluster.script("held.py", HELD))], "nodes": 2, "max_steps": 4}

    def start(name):
        objective = {"metric": "val_loss", "goal": "minimize", "score": "last"}
        study = cluster.study(name=name, objective=objective, max_retries=0, space={"lr": 0.05}, train=train)
        cluster.run("tuner", "create", study)

    def attempts(name):
        return json.loads(cluster.run("tuner", "trial", name, "1", "--json"))["attempts"]

    def worker(folder):
        words = ["tuner-worker", "--oracle", oracle.address, "--allow-commands", "--dir", folder]
        # Gloo would otherwise look this machine's name up.
        return cluster.start(*words, env={"GLOO_SOCKET_IFNAME": "lo"})

    def execution(name):
        return next((trial["executions"][0] for trial in cluster.trials(name)), {})

    workers = {folder: worker(folder) for folder in "ab"}
    start("whole")
    whole = wait_until("the unbroken job", lambda: execution("whole").get("score"))

    (cluster.folder / "hold").touch()
    start("broken")
    wait_until("a checkpoint", lambda: execution("broken").get("checkpoint_step") == 2)
    second = attempts("broken")[-1]["members"][1]["worker"]
    next(it for folder, it in workers.items() if slot_id(cluster.folder / folder) == second).kill()
    # The first rank now goes on into a broken connection, and crashes before the oracle knows why.
    (cluster.folder / "hold").unlink()
    worker("c")
    assert wait_until("the broken job", lambda: execution("broken").get("score")) == whole
    assert [(it["outcome"], it["resumed_from"]) for it in attempts("broken")[-2:]] == [("lost", None), ("completed", 2)]


def slot_id(folder):
    return next(folder.glob("*/slot-1/id")).read_text()
