"""A KerasTuner search as people write it, with no guard around the search."""

import sys

import keras
import keras_tuner
import numpy as np
import tensorflow as tf
from keras import layers


class Residual(layers.Layer):
    def __init__(self, units):
        super().__init__()
        print("built a real block", file=sys.stderr)
        self.dense = layers.Dense(units)

    def call(self, x):
        return x + self.dense(x)


class Net(keras_tuner.HyperModel):
    def build(self, hp):
        x = inputs = keras.Input((4,))
        width = 64
        for index in range(hp.Int("layers", 1, 2)):
            width = hp.Int(f"units_{index}", 16, width, step=16)
            if x.shape[-1] != width:
                x = layers.Dense(width)(x)
            x = Residual(width)(x)
        model = keras.Model(inputs, layers.Dense(1)(x))
        model.compile(keras.optimizers.Adam(), "mse")
        return model

    def fit(self, hp, model, x, y, validation_data=None, **kwargs):
        if hp.Boolean("normalize"):
            x = (x - np.mean(x, axis=0)) / np.std(x)
        x_val, y_val = validation_data
        rows = np.random.default_rng(0).permutation(len(x))
        data = tf.data.Dataset.from_tensor_slices((x[rows], y[rows])).batch(hp.Choice("batch_size", [16, 32]))
        return model.fit(data, validation_data=(x_val, y_val), **kwargs)


class Loop(Net):
    def fit(self, hp, model, x, y, callbacks=None, **kwargs):
        optimizer = keras.optimizers.SGD(hp.Float("lr", 1e-4, 1e-2, sampling="log"))

        @tf.function
        def step(inputs, targets):
            with tf.GradientTape() as tape:
                loss = keras.losses.mean_squared_error(targets, model(inputs))
            optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
            return tf.reduce_mean(loss)

        for callback in callbacks:
            callback.set_model(model)
        best = float("inf")
        for epoch in range(kwargs["epochs"]):
            for inputs, targets in tf.data.Dataset.from_tensor_slices((x, y)).batch(32):
                best = min(best, float(step(inputs, targets).numpy()))
            print(f"epoch {epoch}: {best:.3f}")
        return best + hp.Fixed("penalty", 0.5)


x = np.random.default_rng(0).normal(size=(64, 4))
y = x.sum(axis=1, keepdims=True)
tuner = keras_tuner.RandomSearch(Net(), objective="val_loss", max_trials=1, directory="results")
tuner.search(x, y, epochs=1, validation_data=(x, y))
