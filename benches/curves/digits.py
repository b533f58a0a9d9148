"""A task that really trains: an MLP on scikit-learn's digits. Its curves are noisy, and some diverge.

It is written in NumPy, since a library's overhead would be most of so small a model's time.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from task import EPOCHS, Params, Range

SPACE = {
    "learning_rate": Range("float", 1e-4, 1, log=True),
    "momentum": Range("float", 0, 0.99),
    "weight_decay": Range("float", 1e-6, 0.1, log=True),
    "batch_size": Range("int", 32, 256, log=True),
    "units": Range("int", 8, 96, log=True),
    "input_noise": Range("float", 0, 0.8),
}
TRAINING_IMAGES = 512
CLASSES = 10
# What a diverged model scores, as the loss of any model is cut off here.
WORST_LOSS = 100.0

Array = NDArray[np.float32]


@functools.cache
def data() -> tuple[Array, Array]:
    """The centred images and their one-hot labels, shuffled."""
    images, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    return np.float32(images - images.mean(axis=0))[order] / 8, np.eye(CLASSES, dtype=np.float32)[labels[order]]


def forward(weights: list[Array], images: Array) -> tuple[Array, Array]:
    """The hidden layer, and the log of each class's probability."""
    hidden = np.maximum(images @ weights[0] + weights[1], 0)
    logits = hidden @ weights[2]
    logits -= logits.max(axis=1, keepdims=True)
    return hidden, logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


def gradients(weights: list[Array], images: Array, labels: Array) -> list[Array]:
    hidden, logs = forward(weights, images)
    by_logits = (np.exp(logs) - labels) / len(images)
    by_hidden = by_logits @ weights[2].T * (hidden > 0)
    return [images.T @ by_hidden, by_hidden.sum(axis=0), hidden.T @ by_logits]


def train(params: Params, seed: int) -> Iterator[float]:
    """The cross-entropy on the images that it does not train on, under SGD with momentum."""
    (images, labels), rng, units = data(), np.random.default_rng(seed), int(params["units"])
    shapes = [(images.shape[1], units), (units,), (units, CLASSES)]
    weights = [rng.standard_normal(shape, np.float32) / shape[0] ** 0.5 for shape in shapes]
    velocities = [np.zeros_like(weight) for weight in weights]
    for _ in range(EPOCHS):
        noise = 2 * rng.random((TRAINING_IMAGES, images.shape[1]), np.float32) - 1
        noisy = images[:TRAINING_IMAGES] + params["input_noise"] * noise
        with np.errstate(all="ignore"):
            for batch in np.array_split(rng.permutation(TRAINING_IMAGES), TRAINING_IMAGES // params["batch_size"]):
                for weight, velocity, slope in zip(
                    weights, velocities, gradients(weights, noisy[batch], labels[batch])
                ):
                    velocity *= params["momentum"]
                    velocity += slope + params["weight_decay"] * weight
                    weight -= params["learning_rate"] * velocity
            _, logs = forward(weights, images[TRAINING_IMAGES:])
            loss = -np.vdot(logs, labels[TRAINING_IMAGES:]) / len(logs)
        yield float(np.fmin(loss, WORST_LOSS))


# The least loss that any search has found.
LEAST_LOSS = 0.059
