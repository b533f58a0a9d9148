"""Every searcher's runs, each made once."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

import ours
import peers
from problem import Problem, Run
from transfers import SOURCE_TRIALS, WARM_TRIALS

import tuner_oracle

# A source must not open with the very points of the study that starts from it.
_SOURCE_SEEDS = 1000


class Runs:
    """Keeps them in `file`, if there is one, so that a later command goes on from there."""

    def __init__(self, client: tuner_oracle.Client, file: Path | None, seeds: int, gp_seeds: int) -> None:
        self._client, self._file, self._seeds, self._gp_seeds = client, file, seeds, gp_seeds
        lines = file.read_text().splitlines() if file and file.exists() else []
        self._known: dict[tuple[str, str, int], Run] = {tuple(row["key"]): row["run"] for row in map(json.loads, lines)}

    def of(self, problem: Problem, searcher: str) -> list[Run]:
        """Those of a peer, or of one of our samplers."""
        if searcher in peers.SAMPLERS:
            return self._all(problem, searcher, lambda seed: peers.search(problem, searcher, seed))
        return self._all(problem, searcher, lambda seed: ours.search(self._client, problem, seed, sampler=searcher)[0])

    def warm(self, problem: Problem, source: Problem) -> list[Run]:
        """Those of `auto` after a study of `source`."""

        def search(seed: int) -> Run:
            _, name = ours.search(self._client, source, _SOURCE_SEEDS + seed, SOURCE_TRIALS)
            return ours.search(self._client, problem, seed, WARM_TRIALS, warm_start=[name])[0]

        return self._all(problem, f"auto after {source.name}", search)

    def _all(self, problem: Problem, searcher: str, search: Callable[[int], Run]) -> list[Run]:
        seeds = self._gp_seeds if searcher == "optuna-gp" else self._seeds
        keys = [(problem.name, searcher, seed) for seed in range(1, seeds + 1)]
        for key in keys:
            if key not in self._known:
                self._known[key] = search(key[2])
                if self._file:
                    with self._file.open("a") as file:
                        print(json.dumps({"key": key, "run": self._known[key]}), file=file)
        return [self._known[key] for key in keys]
