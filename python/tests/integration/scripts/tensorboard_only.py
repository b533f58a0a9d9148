"""A Keras script that knows nothing of the tuner. It reports to TensorBoard alone, and keeps its history."""

import argparse
import json
from pathlib import Path

import numpy as np
import tensorflow as tf

parser = argparse.ArgumentParser()
parser.add_argument("--log-dir")
parser.add_argument("--keras", type=int)
parser.add_argument("--mode")
options = parser.parse_args()
is_eager = options.mode == "eager"

if options.keras == 3:
    import keras

    board = keras.callbacks.TensorBoard(options.log_dir)
else:
    import tf_keras as keras
    from tf_keras.src.callbacks_v1 import TensorBoard

    # In graph mode this callback writes plain numbers into one folder, and when eager, tensors into two.
    if not is_eager:
        tf.compat.v1.disable_eager_execution()
    board = TensorBoard(options.log_dir, write_graph=False, profile_batch=0)

x = np.random.default_rng(0).normal(size=(200, 4)).astype("float32")
y = (x.sum(axis=1) > 0).astype("float32")
model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid")])
model.compile("sgd", "binary_crossentropy", metrics=["accuracy"], run_eagerly=is_eager)
history = model.fit(x, y, epochs=3, validation_split=0.25, verbose=0, callbacks=[board]).history
Path(f"{options.mode}.json").write_text(json.dumps(history, default=float))
