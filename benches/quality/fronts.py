"""Problems with two and three objectives. Each also takes many points at once, as columns."""

from __future__ import annotations

import numpy as np
from problem import Array, Problem, scaled


def distance(x: Array) -> Array:
    """The mean squared way to an optimum inside the cube. ZDT's own is on a bound, which any model finds at once."""
    return sum((unit - 0.5 - 0.3 * np.sin(2.0 * index)) ** 2 for index, unit in enumerate(x, 1)) / len(x)


def zdt1(x: Array) -> list[Array]:
    g = 1 + 9 * distance(x[1:])
    return [x[0], g * (1 - np.sqrt(x[0] / g))]


def zdt3(x: Array) -> list[Array]:
    """As published, with a front in five pieces."""
    g = 1 + 9 * x[1:].mean(axis=0)
    return [x[0], g * (1 - np.sqrt(x[0] / g) - x[0] / g * np.sin(10 * np.pi * x[0]))]


def branin_currin(x: Array) -> list[Array]:
    a, b = scaled(x, (-5, 10), (0, 15))
    branin = (b - 5.1 * (a / 2 / np.pi) ** 2 + 5 * a / np.pi - 6) ** 2 + 10 * (1 - 1 / 8 / np.pi) * np.cos(a) + 10
    fraction = np.polyval([2300, 1900, 2092, 60], x[0]) / np.polyval([100, 500, 4, 20], x[0])
    return [branin, (1 - np.exp(-0.5 / np.maximum(x[1], 1e-9))) * fraction]


def dtlz2(x: Array) -> list[Array]:
    radius, (a, b) = 1 + len(x[2:]) * distance(x[2:]), x[:2] * np.pi / 2
    return [radius * np.cos(a) * np.cos(b), radius * np.cos(a) * np.sin(b), radius * np.sin(a)]


def dtlz7(x: Array) -> list[Array]:
    g = 2 + 9 * x[2:].mean(axis=0)
    return [x[0], x[1], 3 * g - (x[:2] * (1 + np.sin(3 * np.pi * x[:2]))).sum(axis=0)]


def network(x: Array) -> list[Array]:
    """The error, latency and size of a made-up network. The last two span decades."""
    log_width, depth, log_rate, dropout, log_side = scaled(x, (4, 10), (1, 12), (-5, -1), (0, 0.7), (4, 8))
    size, side = depth * 4**log_width, 2**log_side
    tuning = 0.03 * (log_rate + 2 + 0.15 * log_width) ** 2 + 0.3 * (dropout - 0.03 * log_width) ** 2
    error = 0.03 + 1.2 * size**-0.22 + 0.1 / depth + 1.5 / side + tuning
    return [np.tanh(error), 0.2 * depth + size * side**2 / 2e8, size]


def kursawe(x: Array) -> list[Array]:
    z = 10 * x - 5
    pairs = -10 * np.exp(-0.2 * np.hypot(z[:-1], z[1:]))
    return [pairs.sum(axis=0), (np.abs(z) ** 0.8 + 5 * np.sin(z**3)).sum(axis=0)]


def four_bar_truss(x: Array) -> list[Array]:
    root = np.sqrt(2)
    a, b, c, d = scaled(x, (1, 3), (root, 3), (root, 3), (1, 3))
    return [200 * (2 * a + root * b + np.sqrt(c) + d), 0.01 * (2 / a + 2 * root / b - 2 * root / c + 2 / d)]


def viennet(x: Array) -> list[Array]:
    a, b = 6 * x - 3
    square = a**2 + b**2
    bowl = (3 * a - 2 * b + 4) ** 2 / 8 + (a - b + 1) ** 2 / 27 + 15
    return [square / 2 + np.sin(square), bowl, 1 / (square + 1) - 1.1 * np.exp(-square)]


DEVELOPMENT = [
    Problem("zdt1-6d", 6, zdt1, objectives=2),
    Problem("branin-currin", 2, branin_currin, objectives=2),
    Problem("network-2", 5, lambda x: network(x)[:2], objectives=2),
    Problem("network-3", 5, network, objectives=3),
    Problem("dtlz2-6d", 6, dtlz2, objectives=3),
]
HELD_OUT = [
    Problem("zdt3-5d", 5, zdt3, objectives=2),
    Problem("kursawe", 3, kursawe, objectives=2),
    Problem("four-bar-truss", 4, four_bar_truss, objectives=2),
    Problem("dtlz7-6d", 6, dtlz7, objectives=3),
    Problem("viennet", 2, viennet, objectives=3),
]
