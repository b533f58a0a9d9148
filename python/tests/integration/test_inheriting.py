"""Under `pbt` a trial resumes from another's checkpoint, and each callback must give it its own settings."""

import json
import signal

import numpy as np
import pytest

from tuner_oracle import _stop

ROWS = np.random.default_rng(0).normal(size=(8, 4)).astype("float32")


def with_keras(epochs, lr, decay):
    import keras

    from tuner_oracle.keras import TunerCallback

    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
    model.compile(keras.optimizers.AdamW(lr, weight_decay=decay), "mse")
    rate = model.optimizer.learning_rate
    halve = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: rate.assign(rate / 2))
    model.fit(ROWS, ROWS[:, :1], epochs=epochs, verbose=0, callbacks=[halve, TunerCallback()])
    return float(rate.numpy()), model.optimizer.weight_decay


def with_lightning(epochs, lr, decay):
    import lightning
    import torch

    from tuner_oracle.lightning import TunerCallback

    class Model(lightning.LightningModule):
        def training_step(self, batch, index):
            return self.layer(batch).square().mean()

        def configure_optimizers(self):
            optimizer = torch.optim.AdamW(self.parameters(), lr, weight_decay=decay)
            return [optimizer], [torch.optim.lr_scheduler.LambdaLR(optimizer, lambda epoch: 0.5**epoch)]

    model = Model()
    model.layer = torch.nn.Linear(4, 1)
    trainer = lightning.Trainer(max_epochs=epochs, logger=False, enable_checkpointing=False, callbacks=TunerCallback())
    trainer.fit(model, torch.utils.data.DataLoader(ROWS, 8))
    [group] = trainer.optimizers[0].param_groups
    return group["lr"], group["weight_decay"]


def with_transformers(epochs, lr, decay):
    import torch
    import transformers

    from tuner_oracle.transformers import TunerCallback

    class Trainer(transformers.Trainer):
        def create_scheduler(self, num_training_steps, optimizer=None):
            self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(self.optimizer, lambda step: 0.5**step)
            return self.lr_scheduler

    data = [{"input_ids": (row > 0) + 1, "labels": 0} for row in ROWS]
    config = transformers.BertConfig(
        vocab_size=3, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    arguments = transformers.TrainingArguments(
        "out", learning_rate=lr, weight_decay=decay, num_train_epochs=epochs, eval_strategy="epoch"
    )
    model, callback = transformers.BertForSequenceClassification(config), TunerCallback()
    trainer = Trainer(model, arguments, train_dataset=data, eval_dataset=data, callbacks=[callback])
    trainer.train(resume_from_checkpoint=callback.checkpoint)
    decaying, rest = trainer.optimizer.param_groups
    assert (rest["lr"], rest["weight_decay"]) == (decaying["lr"], 0)
    return decaying["lr"], decaying["weight_decay"]


@pytest.mark.parametrize("train", [with_keras, with_lightning, with_transformers])
def test_another_trials_checkpoint_is_trained_on_with_the_new_settings_and_the_same_schedule(
    train, tmp_path, monkeypatch, request
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_stop, "_is_listening", True)
    handler = signal.getsignal(signal.SIGTERM)
    request.addfinalizer(lambda: signal.signal(signal.SIGTERM, handler))
    # The second attempt is another trial's first, and the third an ordinary one of that trial.
    for step, settings in enumerate([{"lr": 0.25, "decay": 0.0}, *[{"lr": 0.125, "decay": 0.5}] * 2], start=1):
        attempt = tmp_path / str(step)
        (attempt / "checkpoints").mkdir(parents=True)
        monkeypatch.setenv("TUNER_PARAMS", json.dumps(settings))
        for name, path in {"METRICS_FILE": "metrics", "CHECKPOINT_DIR": "checkpoints", "LOG_DIR": "logs"}.items():
            monkeypatch.setenv(f"TUNER_{name}", str(attempt / path))
        assert train(step, **settings) == (settings["lr"] / 2**step, settings["decay"])
        [line] = map(json.loads, (attempt / "metrics").read_text().splitlines())
        monkeypatch.setenv("TUNER_RESUME_FROM", str(attempt / "checkpoints" / line["checkpoint"]))
        monkeypatch.setenv("TUNER_RESUME_STEP", str(line["step"]))
