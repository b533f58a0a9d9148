"""Searches learning curves with our schedulers and with Optuna's pruners, for 1,000 epochs each.

A set-up is `ours:SAMPLER+SCHEDULER` or `optuna:SAMPLER+PRUNER`. With `/N` after it, it gets only N seeds.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import tempfile
from pathlib import Path

import ours
import peers
import report
import suite
from task import Result, Task

import tuner_oracle

SETUPS = [
    *(f"optuna:{sampler}+{pruner}" for sampler in peers.SAMPLERS for pruner in peers.PRUNERS),
    *(f"ours:auto+{scheduler}" for scheduler in ("none", "asha", "hyperband", "auto")),
]


class Searches:
    """Runs each search once. A file keeps the finished ones, one to a line."""

    def __init__(self, oracle: tuner_oracle.Client, file: Path) -> None:
        self._oracle, self._file = oracle, file
        lines = map(json.loads, file.read_text().splitlines() if file.exists() else [])
        self._kept = {(line["setup"], line["task"], line["seed"]): Result(**line["result"]) for line in lines}

    def result(self, setup: str, task: Task, seed: int) -> Result:
        if kept := self._kept.get((setup, task.name, seed)):
            return kept
        tuner, _, methods = setup.partition(":")
        sampler, _, scheduler = methods.partition("+")
        if tuner == "optuna":
            result = peers.search(task, sampler, scheduler, seed)
        else:
            result = ours.search(self._oracle, task, sampler, scheduler, seed)
        with self._file.open("a") as file:
            line = {"setup": setup, "task": task.name, "seed": seed, "result": dataclasses.asdict(result)}
            print(json.dumps(line), file=file)
        return result


def main() -> None:
    groups = suite.groups()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--groups", nargs="+", choices=groups, default=list(groups))
    parser.add_argument("--setups", nargs="+", default=SETUPS)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="keep finished searches in this file, and skip those that it has")
    args = parser.parse_args()
    seeds = {setup: int(count or args.seeds) for setup, _, count in (word.partition("/") for word in args.setups)}
    with tempfile.TemporaryDirectory() as folder, tuner_oracle.open(Path(folder, "oracle")) as oracle:
        searches = Searches(oracle, args.keep or Path(folder, "searches.jsonl"))
        for group in args.groups:
            results = {
                setup: [[searches.result(setup, task, seed) for seed in range(count)] for task in groups[group]]
                for setup, count in seeds.items()
            }
            print(f"\n{group}\n\n{report.table(groups[group], results)}", flush=True)


if __name__ == "__main__":
    main()
