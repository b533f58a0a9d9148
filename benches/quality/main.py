"""How well the samplers search, on a real oracle and beside the peers. `oracle-server` has to be on PATH."""

from __future__ import annotations

import argparse
import functools
import tempfile
from pathlib import Path

import constrained
import edges
import formulas
import fronts
import regret
import tables
import transfers
from runs import Runs

import tuner_oracle

_PLAIN_PEERS = ["random", "optuna-tpe", "optuna-gp", "optuna-cma", "rustuna-tpe"]
_GOAL_PEERS = ["random", "optuna-tpe", "optuna-gp", "optuna-nsga2"]

# Each has the module with its problems, and its table.
PARTS = {
    "formulas": (formulas, functools.partial(tables.regrets, peers=_PLAIN_PEERS, measure=regret.least)),
    "objectives": (fronts, functools.partial(tables.regrets, peers=_GOAL_PEERS, measure=regret.missing_volume)),
    "constraints": (constrained, functools.partial(tables.regrets, peers=_GOAL_PEERS, measure=regret.above_optimum)),
    "warm": (transfers, tables.warm_starts),
    "edge": (edges, tables.failures),
}
SETS = {"development": "DEVELOPMENT", "held-out": "HELD_OUT"}


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--only", choices=SETS, help="one set of problems (default: both)")
    parser.add_argument("--seeds", type=int, default=20, help="(default: 20)")
    parser.add_argument("--gp-seeds", type=int, help="fewer for Optuna's GP, which takes most of the time")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="add finished runs to it, and reuse those in it")
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"unknown part `{unknown[0]}`; the parts are {', '.join(PARTS)}")
    return arguments


def main() -> None:
    arguments = read_arguments()
    seeds, gp_seeds = arguments.seeds, arguments.gp_seeds or arguments.seeds
    print(f"Seeds: {seeds}, and {gp_seeds} for Optuna's GP. A measure is a geometric mean over the problems.")
    summary = []
    with tempfile.TemporaryDirectory() as folder, tuner_oracle.open(folder) as client:
        runs = Runs(client, arguments.keep, seeds, gp_seeds)
        for part in arguments.parts or PARTS:
            module, table = PARTS[part]
            for name in [arguments.only] if arguments.only else SETS:
                print(f"\n## {part}, {name}")
                measures = table(runs, getattr(module, SETS[name]))
                summary += [(f"{part}: {measure}", name, value) for measure, value in measures.items()]
    tables.header("Measure", "Problems", "Result")
    for cells in summary:
        tables.row(*cells)


if __name__ == "__main__":
    main()
