"""Tunes each library with its callback. `callbacks.py NAME` prints the trial's attempts and its curve.

Every epoch or round notes its number in the file `trained`. The first attempt kills itself in the middle of the third,
and the second once the last is done.
"""

import json
import os
import signal
import sys
from pathlib import Path

import numpy as np

import tuner_oracle as to

STEPS = 4
rows = np.random.default_rng(0).normal(size=(96, 4)).astype("float32")
labels = (rows[:, 0] + rows[:, 1] > 0).astype("int64")


def kill_attempt(attempt):
    if to.execution().study == "killed" and os.environ["TUNER_ATTEMPT"] == str(attempt):
        os.kill(os.getpid(), signal.SIGKILL)


def note(step):
    if step == 3:
        kill_attempt(1)
    with Path(f"trained-{to.execution().study}").open("a") as file:
        print(step, file=file)


def with_lightning(params):
    import lightning
    import torch

    from tuner_oracle.lightning import TunerCallback

    class Classifier(lightning.LightningModule):
        def training_step(self, batch, index):
            if index == 1:
                note(self.current_epoch + 1)
            return torch.nn.functional.cross_entropy(self.layer(batch[0]), batch[1])

        def on_train_epoch_end(self):
            self.log("loss", torch.nn.functional.cross_entropy(self.layer(torch.tensor(rows)), torch.tensor(labels)))

        def configure_optimizers(self):
            optimizer = torch.optim.Adam(self.parameters(), params["lr"])
            return [optimizer], [torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)]

    model = Classifier()
    model.layer = torch.nn.Linear(4, 2)
    # The worst, which is the first, so that it is from before the interruption. Its folder is gone with its attempt.
    keeper = lightning.pytorch.callbacks.ModelCheckpoint(to.execution().log_dir, monitor="loss", mode="max")
    trainer = lightning.Trainer(max_epochs=STEPS, logger=False, callbacks=[TunerCallback(), keeper])
    trainer.fit(model, torch.utils.data.DataLoader(list(zip(rows, labels)), 32))
    kept = torch.load(keeper.best_model_path, weights_only=False)["state_dict"]["layer.weight"]
    return float(model.layer.weight.detach()[0, 0] + 10 * kept[0, 0])


def with_transformers(params):
    import transformers

    from tuner_oracle.transformers import TunerCallback

    class Noting(transformers.TrainerCallback):
        def on_step_end(self, args, state, control, **others):
            if state.global_step % 3 == 2:
                note(state.global_step // 3 + 1)

    data = [{"input_ids": (row > 0) + 1, "labels": label} for row, label in zip(rows, labels)]
    config = transformers.BertConfig(
        vocab_size=3, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    arguments = transformers.TrainingArguments(
        "out",
        learning_rate=params["lr"],
        num_train_epochs=STEPS,
        per_device_train_batch_size=32,
        eval_strategy="epoch",
        save_strategy="epoch",
        # The first epoch, which is from before the interruption.
        load_best_model_at_end=True,
        metric_for_best_model="order",
        greater_is_better=False,
    )
    model, callback = transformers.BertForSequenceClassification(config), TunerCallback()
    trainer = transformers.Trainer(
        model,
        arguments,
        train_dataset=data,
        eval_dataset=data,
        callbacks=[Noting(), callback],
        compute_metrics=lambda result: {"order": trainer.state.epoch},
    )
    trainer.train(resume_from_checkpoint=callback.checkpoint)
    return float(model.classifier.weight.detach().norm())


def with_xgboost(params):
    import xgboost

    from tuner_oracle.xgboost import TunerCallback

    class Noting(xgboost.callback.TrainingCallback):
        def after_iteration(self, model, epoch, evals_log):
            note(model.num_boosted_rounds())

    callbacks = [Noting(), TunerCallback(STEPS)]
    model = xgboost.XGBClassifier(n_estimators=STEPS, learning_rate=params["lr"], max_depth=2, callbacks=callbacks)
    return model.fit(rows, labels, eval_set=[(rows, labels)]).predict_proba(rows)[:, 1].sum()


def with_lightgbm(params):
    import lightgbm

    from tuner_oracle.lightgbm import TunerCallback

    def noting(env):
        # LightGBM cannot train no rounds, so the callback takes back one beyond the last.
        if env.iteration < STEPS:
            note(env.iteration + 1)

    callback, model = TunerCallback(), lightgbm.LGBMClassifier(n_estimators=STEPS, learning_rate=params["lr"])
    model.fit(
        rows,
        labels,
        eval_X=rows.copy(),
        eval_y=labels.copy(),
        callbacks=[noting, callback],
        init_model=callback.checkpoint,
    )
    return model.predict_proba(rows)[:, 1].sum()


def train(params):
    model = library(params)
    kill_attempt(2)
    return {"model": model}


library, objective = globals()[f"with_{sys.argv[1]}"], sys.argv[2]
for name in ("killed", "whole"):
    study = to.tune(train, name=name, space={"lr": 0.1}, objective=objective, goal="minimize")
    [execution] = study.best().executions
    curve = {step.step: step.metrics[objective] for step in study.steps()}
    print(json.dumps({"attempts": execution.attempts, "curve": curve, "model": execution.metrics["model"]}))
