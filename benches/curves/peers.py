"""Optuna's searches, with one worker and default settings."""

from __future__ import annotations

import optuna
from optuna import pruners, samplers
from task import EPOCHS, Range, Result, Task, Trainer

SAMPLERS = {"tpe": samplers.TPESampler, "gp": samplers.GPSampler}
PRUNERS = {
    "none": pruners.NopPruner,
    "median": pruners.MedianPruner,
    "halving": pruners.SuccessiveHalvingPruner,
    "hyperband": lambda: pruners.HyperbandPruner(max_resource=EPOCHS),
}
# Optuna's GP takes over after this many completed trials. It learns nothing from a pruned one, so it suggests that
# point again and again, for minutes. A search ends once it has done so `MOST_REPEATS` times.
GP_STARTUP = 10
MOST_REPEATS = 6

optuna.logging.set_verbosity(optuna.logging.ERROR)


def distribution(bounds: Range) -> optuna.distributions.BaseDistribution:
    kinds = {"int": optuna.distributions.IntDistribution, "float": optuna.distributions.FloatDistribution}
    return kinds[bounds.type](bounds.min, bounds.max, log=bounds.log)


def search(task: Task, sampler: str, pruner: str, seed: int) -> Result:
    # Hyperband draws its brackets from the study's name.
    study = optuna.create_study(study_name=str(seed), sampler=SAMPLERS[sampler](seed=seed), pruner=PRUNERS[pruner]())
    space = {name: distribution(bounds) for name, bounds in task.space.items()}
    trainer = Trainer(task, seed)
    completed = repeats = 0
    while trainer.has_budget and repeats < MOST_REPEATS:
        trial = study.ask(space)
        for epoch in range(1, EPOCHS if pruner != "none" else 0):
            trial.report(trainer.curve(trial.number, trial.params, epoch)[-1], epoch)
            if trial.should_prune():
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                repeats += sampler == "gp" and completed >= GP_STARTUP
                break
        else:
            epoch, completed, repeats = EPOCHS, completed + 1, 0
            study.tell(trial, min(trainer.curve(trial.number, trial.params, epoch)))
        trainer.pay(trial.number, epoch)
    return trainer.result
