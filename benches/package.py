"""The Python package beside Optuna. It needs the package with its programs, Optuna, pandas and PyTorch."""

import os
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from typing import Any

import optuna

import tuner_oracle as to
import tuner_oracle.optuna

ROUNDS = 3
TRIALS = 200
WORKERS = 4
SPACE = {"x": to.Float(-1, 1), "y": to.Float(-1, 1)}


def seconds(run: Callable[[], object]) -> float:
    """In a new folder, and with the start of its oracle or database."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        start = time.perf_counter()
        run()
        took = time.perf_counter() - start
        to.open().close()
        os.chdir("/")
    return took


def tune(function: Callable[[Any], float], **keys: Any) -> None:
    to.tune(function, name="bench", space=SPACE, goal="minimize", progress=False, **keys)


def overhead() -> None:
    """The difference between a long and a short search leaves out the import."""
    import torch

    def search(trials: int) -> float:
        return seconds(
            lambda: tune(lambda params: torch.tensor(params["x"]).abs(), sampler="random", max_trials=trials)
        )

    each = statistics.median((search(10 + TRIALS) - search(10)) / TRIALS for _ in range(ROUNDS))
    print(f"an execution of a function that has imported PyTorch: {1000 * each:.1f} ms")


def trivial() -> None:
    def function(params: dict[str, float]) -> float:
        return params["x"] ** 2 + params["y"] ** 2

    def objective(trial: optuna.Trial) -> float:
        return function({name: trial.suggest_float(name, -1, 1) for name in SPACE})

    def optimize(create_study: Callable[..., optuna.Study], **options: Any) -> None:
        create_study(**options).optimize(objective, n_trials=TRIALS, n_jobs=WORKERS)

    searches = {
        "Optuna on SQLite": lambda: optimize(optuna.create_study, storage="sqlite:///optuna.db"),
        "tune": lambda: tune(function, max_trials=TRIALS, workers=WORKERS),
        "tune with tpe": lambda: tune(function, max_trials=TRIALS, workers=WORKERS, sampler="tpe"),
        "tuner_oracle.optuna": lambda: optimize(tuner_oracle.optuna.create_study),
    }
    rounds = [[seconds(search) for search in searches.values()] for _ in range(ROUNDS)]
    for name, times in zip(searches, zip(*rounds)):
        print(f"{TRIALS} trivial trials on {WORKERS} workers, {name}: {statistics.median(times):.2f} s")


def dataframe() -> None:
    names, batch, count = [f"x{index}" for index in range(10)], 1000, 100_000

    def trial(number: int) -> dict[str, Any]:
        params = {name: {"floatValue": number * (index + 0.618) / count % 1} for index, name in enumerate(names)}
        return {"report": {"definition": {"params": params}, "metrics": {"value": number / 7}}}

    with tempfile.TemporaryDirectory() as folder, to.open(folder) as client:
        study = client.create_study("bench", space=dict.fromkeys(names, to.Float(0, 1)), goal="minimize")
        for first in range(0, count, batch):
            study.call("AddTrials", trials=[trial(number) for number in range(first, first + batch)])
        took = statistics.median(timeit.repeat(study.dataframe, "gc.enable()", number=1, repeat=ROUNDS))
    print(f"dataframe() of {count:,} trials with ten parameters: {took:.2f} s")


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    for part in (overhead, trivial, dataframe):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
