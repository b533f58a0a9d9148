"""Runs of Optuna's and Rustuna's samplers, with their default settings."""

from __future__ import annotations

import warnings
from typing import Any

import optuna
import rustuna
from problem import TRIALS, Problem, Run

SAMPLERS: dict[str, tuple[Any, str]] = {
    "random": (optuna, "RandomSampler"),
    "optuna-tpe": (optuna, "TPESampler"),
    "optuna-gp": (optuna, "GPSampler"),
    "optuna-cma": (optuna, "CmaEsSampler"),
    "optuna-nsga2": (optuna, "NSGAIISampler"),
    "rustuna-tpe": (rustuna, "TPESampler"),
}

optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)


def search(problem: Problem, peer: str, seed: int) -> Run:
    library, sampler = SAMPLERS[peer]
    directions = ["minimize"] * problem.objectives
    study = library.create_study(sampler=getattr(library.samplers, sampler)(seed=seed), directions=directions)
    run: Run = []
    for _ in range(TRIALS):
        trial = study.ask()
        values = problem.evaluate([trial.suggest_float(f"x{index}", 0, 1) for index in range(problem.dimensions)])
        run.append(values)
        if values is None:
            study.tell(trial.number, state=library.trial.TrialState.FAIL)
            continue
        for index, (value, limit) in enumerate(zip(values[problem.objectives :], problem.limits)):
            trial.set_constraint(f"c{index}", value - limit)
        study.tell(trial.number, values[: problem.objectives] if problem.objectives > 1 else values[0])
    return run
