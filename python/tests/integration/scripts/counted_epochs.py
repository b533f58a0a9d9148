"""Five epochs of Keras, each noted in `epochs.jsonl`. Once, it hangs after epoch 3 of a second execution."""

import json
import signal
from pathlib import Path

import keras
import numpy as np

import tuner_oracle
from tuner_oracle.keras import TunerCallback

execution = tuner_oracle.execution()


class Count(keras.callbacks.Callback):
    def on_epoch_begin(self, epoch, logs=None):
        if (execution.number, epoch) == (2, 3) and not Path("hung").exists():
            Path("hung").touch()
            signal.pause()

    def on_epoch_end(self, epoch, logs=None):
        with Path("epochs.jsonl").open("a") as file:
            print(
                json.dumps([execution.trial, execution.number, epoch + 1, int(model.optimizer.iterations)]), file=file
            )


keras.utils.set_random_seed(execution.seed)
x = np.random.default_rng(0).normal(size=(80, 4))
y = x.sum(axis=1)
model, callback = keras.Sequential([keras.layers.Dense(1)]), TunerCallback()
model.compile(keras.optimizers.Adam(tuner_oracle.params()["lr"]), "mse")
model.fit(x, y, batch_size=32, epochs=5, validation_split=0.2, verbose=2, callbacks=[Count(), callback])
callback.report(held_out=model.evaluate(x[64:], y[64:], verbose=0))
