"""Runs of our default sampler, on a real oracle."""

from __future__ import annotations

import json
import uuid
from typing import Any

from problem import TRIALS, Problem, Run

import tuner_oracle


def search(
    client: tuner_oracle.Client, problem: Problem, seed: int, trials: int = TRIALS, **keys: Any
) -> tuple[Run, str]:
    """The run and its study's name. `keys` are further ones of the study file."""
    name = f"run-{uuid.uuid4().hex}"
    metrics = [f"m{index}" for index in range(problem.objectives + len(problem.limits))]
    objectives = [{"metric": metric, "goal": "minimize"} for metric in metrics[: problem.objectives]]
    space = {f"x{index}": {"type": "float", "min": 0, "max": 1} for index in range(problem.dimensions)}
    spec = {"name": name, "seed": seed, "space": space, "max_trials": trials, **keys}
    # As for the peers, a failure uses up one trial and halts nothing.
    spec |= {"max_retries": 0, "max_consecutive_failures": trials}
    spec |= {"objectives": objectives} if problem.objectives > 1 else {"objective": objectives[0]}
    if problem.limits:
        spec["constraints"] = {key: {"max": most} for key, most in zip(metrics[problem.objectives :], problem.limits)}
    client.call("UpdateStudy", spec=json.dumps(spec), allowMissing=True)

    study = client.study(name)
    run: Run = []
    while assignment := study.ask():
        values = problem.evaluate([assignment.params[parameter] for parameter in space])
        run.append(values)
        if values is None:
            assignment.fail("the point is in the failing region")
        else:
            assignment.tell(dict(zip(metrics, values)))
    return run, name
