"""The tasks in their groups. As a program, it works out the errors in `known.json` again."""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import digits
import lcbench
import numpy as np
from task import Params, Range, Task

KNOWN = Path(__file__).with_name("known.json")
# By OpenML task. No choice in the samplers or schedulers was made on the second group, or on `digits`.
DATA_SETS = {
    "development": [
        *("3945", "146212", "167181", "168329", "168910", "189905"),
        *("7593", "167083", "167168", "167201", "168908", "189873"),
    ],
    "held-out": ["126025", "167149", "167185", "168331", "189862", "189908"],
}
RANDOM_POINTS = 300


def groups() -> dict[str, list[Task]]:
    known = json.loads(KNOWN.read_text())

    def surrogate(data_set: str) -> Task:
        name = f"lcbench-{data_set}"
        return Task(name, lcbench.SPACE, functools.partial(lcbench.train, data_set), **known[name])

    noisy = Task("digits", digits.SPACE, digits.train, **known["digits"])
    return {group: list(map(surrogate, data_sets)) for group, data_sets in DATA_SETS.items()} | {"noisy": [noisy]}


def survey(
    space: Mapping[str, Range], train: Callable[[Params, int], Iterator[float]], best: float
) -> dict[str, float]:
    rng = np.random.default_rng(0)
    columns = [bounds.at(rng.random(RANDOM_POINTS)).tolist() for bounds in space.values()]
    errors = [min(train(dict(zip(space, point)), seed)) for seed, point in enumerate(zip(*columns))]
    return {"best": math.floor(best * 1000) / 1000, "median": round(float(np.median(errors)), 3)}


def main() -> None:
    known = {
        f"lcbench-{name}": survey(lcbench.SPACE, functools.partial(lcbench.train, name), lcbench.least_error(name))
        for data_sets in DATA_SETS.values()
        for name in data_sets
    }
    known["digits"] = survey(digits.SPACE, digits.train, digits.LEAST_LOSS)
    KNOWN.write_text(json.dumps(known, indent=2) + "\n")


if __name__ == "__main__":
    main()
