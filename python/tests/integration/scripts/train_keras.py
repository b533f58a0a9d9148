"""An ordinary Keras script."""

import argparse
import json
from pathlib import Path

import keras
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.1)
parser.add_argument("--epochs", type=int, default=5)
parser.add_argument("--verbose", type=int, default=1)
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()
args.out.mkdir(parents=True, exist_ok=True)

keras.utils.set_random_seed(0)
x = np.random.default_rng(0).normal(size=(1500, 8))
y = (x[:, 0] + x[:, 1] * x[:, 2] > 0).astype(int)

model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(16, "relu"), keras.layers.Dense(1, "sigmoid")])
model.compile(keras.optimizers.SGD(args.lr), "binary_crossentropy", metrics=["accuracy"])
history = model.fit(
    x[:900],
    y[:900],
    validation_data=(x[900:1200], y[900:1200]),
    epochs=args.epochs,
    verbose=args.verbose,
    callbacks=[keras.callbacks.CSVLogger(args.out / "training.csv")],
)
model.evaluate(x[1200:], y[1200:], verbose=args.verbose)
(args.out / "history.json").write_text(json.dumps(history.history))
