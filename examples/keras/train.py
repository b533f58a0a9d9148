"""A KerasTuner `build_model(hp)` on handwritten digits. It also runs by itself, with the defaults."""

from pathlib import Path

import keras
import numpy as np

import tuner_oracle
from tuner_oracle.keras import TunerCallback


def build_model(hp: tuner_oracle.HyperParameters) -> keras.Model:
    model = keras.Sequential([keras.Input((64,)), keras.layers.Rescaling(1 / 16)])
    for index in range(hp.Int("layers", 1, 2)):
        model.add(keras.layers.Dense(hp.Int(f"units_{index}", 32, 256, step=2, sampling="log"), activation="relu"))
    if hp.Boolean("dropout"):
        model.add(keras.layers.Dropout(hp.Float("rate", 0.1, 0.5, step=0.1)))
    model.add(keras.layers.Dense(10, activation="softmax"))
    optimizer = keras.optimizers.Adam(hp.Float("lr", 1e-3, 3e-2, sampling="log", default=3e-3))
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


def main() -> None:
    execution = tuner_oracle.execution()
    keras.utils.set_random_seed(execution.seed)
    rows = np.loadtxt(execution.data or Path(__file__).parent / "../digits/digits.csv", delimiter=",", skiprows=1)
    # Every execution gets the same split.
    parts = np.split(np.random.default_rng(0).permutation(rows), [1200, 1500])
    train, validation, test = ((part[:, :-1], part[:, -1]) for part in parts)

    model, callback = build_model(tuner_oracle.HyperParameters()), TunerCallback()
    model.fit(*train, validation_data=validation, epochs=execution.max_steps or 10, verbose=2, callbacks=[callback])
    _, accuracy = model.evaluate(*test, verbose=2)
    callback.report(test_accuracy=accuracy)


if __name__ == "__main__":
    main()
