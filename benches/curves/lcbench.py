"""Tasks from LCBench, which trained 2,000 MLPs on each of 35 OpenML data sets. `surrogate/` models those runs."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import differential_evolution
from task import EPOCHS, Params, Range

FOLDER = Path(__file__).with_name("surrogate")
# In the order of the surrogate's inputs.
SPACE = {
    "batch_size": Range("int", 16, 512, log=True),
    "learning_rate": Range("float", 1e-4, 0.1, log=True),
    "momentum": Range("float", 0.1, 0.99),
    "weight_decay": Range("float", 1e-5, 0.1),
    "num_layers": Range("int", 1, 5),
    "max_units": Range("int", 64, 1024, log=True),
    "max_dropout": Range("float", 0, 1),
}
CODES: dict[str, int] = json.loads((FOLDER / "encoding.json").read_text())["OpenML_task_id"]
ACCURACY_COLUMN = 1


@functools.cache
def surrogate() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(FOLDER / "model.onnx"), options)


def errors(data_set: str, rows: ArrayLike) -> NDArray[np.float64]:
    """The error in percent for each row, which is an epoch and then a point."""
    numbers = np.array(rows, np.float32)
    # The surrogate's first epoch is from before training.
    numbers[:, 0] += 1
    inputs = {"x_cat": np.full((len(numbers), 1), CODES[data_set], np.int32), "x_cont": numbers}
    return 100 - surrogate().run(None, inputs)[0][:, ACCURACY_COLUMN].astype(np.float64)


def train(data_set: str, params: Params, _seed: int) -> Iterator[float]:
    point = [params[name] for name in SPACE]
    return iter(errors(data_set, [[epoch, *point] for epoch in range(1, EPOCHS + 1)]).tolist())


def least_error(data_set: str) -> float:
    """By differential evolution. The epoch is searched too, since a curve can be at its best before its end."""
    ranges = [Range("int", 1, EPOCHS), *SPACE.values()]

    def rate(units: NDArray[np.float64]) -> NDArray[np.float64]:
        return errors(data_set, np.column_stack([bounds.at(unit) for bounds, unit in zip(ranges, units)]))

    # The box is wider than the space, so that its faces and corners are reached.
    box = [(-0.2, 1.2)] * len(ranges)
    settings = {"popsize": 25, "maxiter": 120, "tol": 0, "polish": False, "vectorized": True, "updating": "deferred"}
    return min(float(differential_evolution(rate, box, rng=seed, **settings).fun) for seed in range(4))
