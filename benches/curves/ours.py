"""Our searches, as the only worker of a real oracle."""

from __future__ import annotations

import dataclasses
from typing import Any

from task import EPOCHS, Result, Task, Trainer

from tuner_oracle import Client, Study


def search(oracle: Client, task: Task, sampler: str, scheduler: str, seed: int) -> Result:
    space = {name: dataclasses.asdict(bounds) for name, bounds in task.space.items()}
    keys = {} if scheduler == "none" else {"scheduler": {"type": scheduler, "max_steps": EPOCHS}}
    study = oracle.create_study(
        task.name, space=space, objective="error", goal="minimize", sampler=sampler, seed=seed, **keys
    )
    trainer = Trainer(task, seed)
    while trainer.has_budget:
        attempt(oracle, study, trainer, study.call("CreateTrial", workerId="curves")["assignment"])
    study.delete()
    return trainer.result


def attempt(oracle: Client, study: Study, trainer: Trainer, assignment: dict[str, Any]) -> None:
    """Reports a trial from its first epoch, in one call. Only the new epochs that the oracle keeps are paid for."""
    trial, lease = assignment["trial"], assignment["lease"]
    params = {
        name: int(value["intValue"]) if "intValue" in value else value["floatValue"]
        for name, value in trial["params"].items()
    }
    curve = trainer.curve(trial["number"], params, int(assignment.get("pauseAt", EPOCHS)))
    steps = [{"step": epoch, "metrics": {"error": error}} for epoch, error in enumerate(curve, 1)]
    oracle.call("ReportSteps", lease=lease, steps=steps)
    oracle.call("ReportExecution", lease=lease, leaving=True)
    kept = study.call("GetTrial", number=trial["number"])["trial"]["executions"][0]["steps"]
    trainer.pay(trial["number"], int(kept))
