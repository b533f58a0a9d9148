"""Objectives in the manner of Optuna's examples, none of which knows of the tuner.

`optuna_objectives.py NAME` runs one. With `KILL_AT`, the process kills itself as that trial is about to return.
"""

import math
import os
import signal
import sys
from pathlib import Path

import optuna

from tuner_oracle.optuna import create_study


def cancer():
    from sklearn.datasets import load_breast_cancer
    from sklearn.model_selection import train_test_split
    from sklearn.preprocessing import scale

    x, y = load_breast_cancer(return_X_y=True)
    return train_test_split(scale(x).astype("float32"), y, random_state=0)


def quadratic(trial):
    return -(trial.suggest_float("x", -100, 100) ** 2) - trial.suggest_categorical("y", [-1, 0, 1])


def dependent_ranges(trial):
    width = trial.suggest_int("width", 8, 64, step=8)
    narrower = trial.suggest_int("narrower", 1, width, log=True)
    shift = trial.suggest_float("shift", -narrower, narrower, step=0.5)
    assert narrower <= width and abs(shift) <= narrower
    return shift


def attributes(trial):
    from sklearn.model_selection import cross_validate
    from sklearn.svm import SVC

    x, _, y, _ = cancer()
    scores = cross_validate(SVC(C=trial.suggest_float("c", 1e-3, 1e3, log=True)), x, y)["test_score"]
    trial.set_user_attr("folds", scores.tolist())
    return scores.mean()


def branches(trial):
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.svm import SVC

    if trial.suggest_categorical("classifier", ["svc", "forest"]) == "svc":
        model = SVC(C=trial.suggest_float("c", 1e-3, 1e3, log=True))
    else:
        model = RandomForestClassifier(5, max_depth=trial.suggest_categorical("depth", [None, 2, 8]))
    x, test_x, y, test_y = cancer()
    return model.fit(x, y).score(test_x, test_y)


def pruning(trial):
    from sklearn.linear_model import SGDClassifier

    x, test_x, y, test_y = cancer()
    model = SGDClassifier(alpha=trial.suggest_float("alpha", 1e-5, 1e2, log=True))
    for step in range(10):
        trial.report(model.partial_fit(x, y, classes=[0, 1]).score(test_x, test_y), step)
        if trial.should_prune():
            raise optuna.TrialPruned
    return model.score(test_x, test_y)


def failures(trial):
    x = trial.suggest_float("x", 0, 1)
    if trial.number == 1:
        raise ArithmeticError("caught by `catch`")
    if trial.number == 2:
        raise optuna.TrialPruned
    return math.nan if trial.number == 5 else x


def xgboost_pruning(trial):
    import xgboost
    from optuna_integration import XGBoostPruningCallback

    params = {
        "objective": "binary:logistic",
        "eval_metric": "auc",
        "eta": trial.suggest_float("eta", 1e-4, 1, log=True),
    }
    params["grow_policy"] = trial.suggest_categorical("grow_policy", ["depthwise", "lossguide"])
    x, test_x, y, test_y = cancer()
    test, callback = xgboost.DMatrix(test_x, test_y), XGBoostPruningCallback(trial, "test-auc")
    model = xgboost.train(params, xgboost.DMatrix(x, y), evals=[(test, "test")], callbacks=[callback])
    return (model.predict(test).round() == test_y).mean()


def lightgbm_pruning(trial):
    import lightgbm
    from optuna_integration import LightGBMPruningCallback

    params = {
        "objective": "binary",
        "metric": "auc",
        "verbosity": -1,
        "num_leaves": trial.suggest_int("leaves", 2, 256),
    }
    params["feature_fraction"] = trial.suggest_float("feature_fraction", 0.1, 1.0)
    x, test_x, y, test_y = cancer()
    tests, callback = [lightgbm.Dataset(test_x, test_y)], LightGBMPruningCallback(trial, "auc")
    model = lightgbm.train(params, lightgbm.Dataset(x, y), 10, valid_sets=tests, callbacks=[callback])
    return (model.predict(test_x).round() == test_y).mean()


def layers(trial):
    from torch import nn

    width, parts = 30, []
    for layer in range(trial.suggest_int("layers", 1, 3)):
        parts += [nn.Linear(width, width := trial.suggest_int(f"units_{layer}", 4, 32)), nn.ReLU()]
    return nn.Sequential(*parts, nn.Linear(width, 2))


def pytorch(trial):
    import torch

    model, (x, test_x, y, test_y) = layers(trial), map(torch.as_tensor, cancer())
    kind = getattr(torch.optim, trial.suggest_categorical("optimizer", ["Adam", "RMSprop", "SGD"]))
    optimizer = kind(model.parameters(), lr=trial.suggest_float("lr", 1e-5, 1e-1, log=True))
    for epoch in range(5):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()
        trial.report(accuracy := (model(test_x).argmax(1) == test_y).float().mean(), epoch)
        if trial.should_prune():
            raise optuna.TrialPruned
    return accuracy


def lightning_pruning(trial):
    import lightning
    import torch
    from optuna_integration import PyTorchLightningPruningCallback

    class Classifier(lightning.LightningModule):
        def training_step(self, batch):
            return torch.nn.functional.cross_entropy(self.layers(batch[0]), batch[1])

        def validation_step(self, batch):
            self.log("val_acc", (self.layers(batch[0]).argmax(1) == batch[1]).float().mean(), batch_size=1)

        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), trial.suggest_float("lr", 1e-5, 1e-1, log=True))

    model, (x, test_x, y, test_y) = Classifier(), map(torch.as_tensor, cancer())
    model.layers = layers(trial)
    callbacks = [PyTorchLightningPruningCallback(trial, "val_acc")]
    trainer = lightning.Trainer(max_epochs=3, logger=False, enable_checkpointing=False, callbacks=callbacks)
    trainer.fit(model, *(torch.utils.data.DataLoader([batch], None) for batch in [(x, y), (test_x, test_y)]))
    return trainer.callback_metrics["val_acc"].item()


def objective(trial):
    try:
        return globals()[sys.argv[1]](trial)
    finally:
        if str(trial.number) == os.environ.get("KILL_AT"):
            Path("killed").write_text(repr(trial.params))
            os.kill(os.getpid(), signal.SIGKILL)
        with Path("ran").open("a") as file:
            print(trial.number, file=file)


study = create_study(direction="maximize", pruner=optuna.pruners.MedianPruner(n_startup_trials=2))
study.optimize(objective, n_trials=8, catch=[ArithmeticError])
assert len(study.trials_dataframe()) == 8
print(study.study_name, study.best_trial.number, repr(study.trials[4].params), sep="\n")
