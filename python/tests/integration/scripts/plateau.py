"""Keras with an objective that peaks in epoch 2, and more epochs than would ever end."""

import keras
import numpy as np

from tuner_oracle.keras import TunerCallback

x = np.random.default_rng(0).normal(size=(32, 4))
y = x.sum(axis=1)
model, callback = keras.Sequential([keras.layers.Dense(1)]), TunerCallback()
model.compile("sgd", "mse")
score = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: logs.update(score=float(epoch == 1)))
model.fit(x, y, epochs=10**9, validation_data=(x, y), verbose=0, callbacks=[score, callback])
callback.report(loss_after_fit=model.evaluate(x, y, verbose=0))
