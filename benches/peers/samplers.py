"""The milliseconds that a peer takes to ask for ten floats and tell their score, in memory and on one thread."""

import importlib
import os
import sys
import time
from typing import Any

SAMPLERS = {"random": "RandomSampler", "tpe": "TPESampler", "gp": "GPSampler"}


def run(study: Any, trials: int) -> None:
    for _ in range(trials):
        trial = study.ask()
        point = [trial.suggest_float(f"x{index}", -5, 5) for index in range(10)]
        study.tell(trial.number, sum(x**4 - 16 * x**2 + 5 * x for x in point))


def main(peer: str, sampler: str, filler: str, before: int, timed: int, seed: int) -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    library = importlib.import_module(peer)
    storage = library.storages.InMemoryStorage()

    def settings(name: str) -> dict[str, Any]:
        made = getattr(library.samplers, SAMPLERS[name])(seed=seed)
        return {"study_name": "bench", "storage": storage, "sampler": made}

    study = library.create_study(**settings(filler))
    run(study, before - 1)
    if sampler != filler:
        study = library.load_study(**settings(sampler))
    # The first suggestion fills the sampler's caches.
    run(study, 1)
    start = time.perf_counter()
    run(study, timed)
    print((time.perf_counter() - start) * 1000 / timed)


if __name__ == "__main__":
    main(*sys.argv[1:4], *map(int, sys.argv[4:]))
