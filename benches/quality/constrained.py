"""Problems with one objective and limits on other metrics. The g-numbers are those of the CEC 2006 suite."""

from __future__ import annotations

import numpy as np
from formulas import styblinski_tang
from fronts import network
from problem import Array, Problem, scaled


def gramacy(x: Array) -> list[Array]:
    a, b = x
    return [a + b, 1.5 - a - 2 * b - 0.5 * np.sin(2 * np.pi * (a**2 - 2 * b)), a**2 + b**2]


def gardner(x: Array) -> list[Array]:
    """Under 2% of the space is feasible."""
    a, b = 6 * x
    return [np.sin(a) + b, np.sin(a) * np.sin(b)]


def pressure_vessel(x: Array) -> list[Array]:
    shell, head, radius, length = scaled(x, (0.0625, 6.1875), (0.0625, 6.1875), (10, 200), (10, 200))
    cost = 0.6224 * shell * radius * length + 1.7781 * head * radius**2 + shell**2 * (3.1661 * length + 19.84 * radius)
    volume = np.pi * radius**2 * (length + 4 / 3 * radius)
    return [cost, 0.0193 * radius - shell, 0.00954 * radius - head, -volume]


def spring(x: Array) -> list[Array]:
    wire, coil, turns = scaled(x, (0.05, 0.2), (0.25, 1.3), (2, 15))
    shear = (4 * coil**2 - wire * coil) / (12566 * (coil * wire**3 - wire**4)) + 1 / (5108 * wire**2)
    deflection, surge = 71785 * wire**4 / (coil**3 * turns), coil**2 * turns / (140.45 * wire)
    return [(turns + 2) * coil * wire**2, deflection, shear, surge]


def g09(x: Array) -> list[Array]:
    a, b, c, d, e, f, g = 20 * x - 10
    cost = (a - 10) ** 2 + 5 * (b - 12) ** 2 + c**4 + 3 * (d - 11) ** 2 + 10 * e**6 + 7 * f**2 + g**4
    return [
        cost - 4 * f * g - 10 * f - 8 * g,
        2 * a**2 + 3 * b**4 + c + 4 * d**2 + 5 * e,
        7 * a + 3 * b + 10 * c**2 + d - e,
        23 * a + b**2 + 6 * f**2 - 8 * g,
        4 * a**2 + b**2 - 3 * a * b + 2 * c**2 + 5 * f - 11 * g,
    ]


def g24(x: Array) -> list[Array]:
    a, b = scaled(x, (0, 3), (0, 4))
    return [-a - b, b - np.polyval([2, -8, 8, 0, 2], a), b - np.polyval([4, -32, 88, -96, 36], a)]


def mishra_bird(x: Array) -> list[Array]:
    a, b = scaled(x, (-10, 0), (-6.5, 0))
    waves = np.sin(b) * np.exp((1 - np.cos(a)) ** 2) + np.cos(a) * np.exp((1 - np.sin(b)) ** 2)
    return [waves + (a - b) ** 2, (a + 5) ** 2 + (b + 5) ** 2]


DEVELOPMENT = [
    Problem("gramacy", 2, gramacy, limits=(0, 1.5)),
    Problem("gardner", 2, gardner, limits=(-0.95,)),
    Problem("pressure-vessel", 4, pressure_vessel, limits=(0, 0, -1_296_000)),
    Problem("network-limits", 5, network, limits=(3, 1e5)),
    Problem("styblinski-ball", 4, lambda x: [*styblinski_tang(x), ((x - 0.4) ** 2).sum()], limits=(0.09,)),
]
HELD_OUT = [
    Problem("spring", 3, spring, limits=(1, 1, 1)),
    Problem("g09", 7, g09, limits=(127, 282, 196, 0)),
    Problem("g24", 2, g24, limits=(0, 0)),
    Problem("mishra-bird", 2, mishra_bird, limits=(9,)),
]
