"""Durable trials of a peer: ask, ten floats from the random sampler, tell. Prints its rates as JSON."""

import json
import multiprocessing
import sys
import time
from typing import Any

PARAMETERS = 10
SECONDS = 4


def open_study(peer: str, path: str, create: bool) -> Any:
    if peer.startswith("optuna"):
        import optuna as library

        library.logging.set_verbosity(library.logging.ERROR)
        if peer == "optuna-postgres":
            storage = library.storages.RDBStorage(path.replace("postgres://", "postgresql+psycopg2://"))
        else:
            storage = library.storages.RDBStorage(f"sqlite:///{path}", engine_kwargs={"connect_args": {"timeout": 60}})
    else:
        import rustuna as library

        storage = library.storages.JournalFileStorage(path)
    opener = library.create_study if create else library.load_study
    return opener(study_name="bench", storage=storage, sampler=library.samplers.RandomSampler())


def work(peer: str, path: str, start: Any) -> tuple[int, float, float]:
    """Gives the trials that it made, with the seconds and the CPU seconds that they took."""
    study = open_study(peer, path, create=False)
    start.wait()
    trials, began, cpu = 0, time.monotonic(), time.process_time()
    while time.monotonic() - began < SECONDS:
        trial = study.ask()
        study.tell(trial.number, sum(trial.suggest_float(f"x{index}", 0, 1) for index in range(PARAMETERS)))
        trials += 1
    return trials, time.monotonic() - began, time.process_time() - cpu


def main(peer: str, path: str, processes: int) -> None:
    open_study(peer, path, create=True)
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(processes) as pool:
        results = pool.starmap(work, [(peer, path, manager.Barrier(processes))] * processes, chunksize=1)
    trials, seconds, cpu = zip(*results)
    print(json.dumps({"per_second": sum(trials) / max(seconds), "cpu_ms": 1000 * sum(cpu) / sum(trials)}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
