"""KerasTuner on the trials of the digits example, as `tuner trials --json` lists them. Prints its best score."""

import json
import sys
from pathlib import Path
from typing import Any

import keras
import keras_tuner
import numpy as np

EXECUTIONS = 3
EPOCHS = 20


def network(params: dict[str, Any]) -> keras.Model:
    model = keras.Sequential([keras.Input((64,))])
    for _ in range(params["layers"]):
        model.add(keras.layers.Dense(params["units"], activation="relu"))
        model.add(keras.layers.Dropout(params["dropout"]))
    model.add(keras.layers.Dense(10))
    if params["optimizer"] == "sgd":
        optimizer = keras.optimizers.SGD(params["lr"], momentum=params["momentum"])
    else:
        optimizer = keras.optimizers.AdamW(params["lr"], weight_decay=0)
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"])
    return model


def main(folder: Path) -> None:
    points = [trial["params"] for trial in json.loads((folder / "trials.json").read_text())]
    table = np.random.default_rng(0).permutation(np.loadtxt(folder / "digits.csv", delimiter=",", skiprows=1))
    inputs, labels = table[:, :-1].astype("float32") / 16, table[:, -1]
    tuner = keras_tuner.GridSearch(
        lambda hp: network(points[hp.Choice("point", list(range(len(points))))]),
        objective="val_accuracy",
        executions_per_trial=EXECUTIONS,
        directory=str(folder / "kerastuner"),
    )
    tuner.search(inputs, labels, validation_split=0.2, batch_size=64, epochs=EPOCHS, verbose=0)
    print(json.dumps({"trials": len(tuner.oracle.trials), "best": tuner.oracle.get_best_trials()[0].score}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
