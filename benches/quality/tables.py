"""Each function prints the table of one part, and gives its measures."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import regret
import transfers
from problem import Problem, Run, floor, geometric_mean
from runs import Runs

Measures = dict[str, float]


def row(*cells: str | float) -> None:
    print("|", " | ".join(cell if isinstance(cell, str) else f"{cell:.3g}" for cell in cells), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def regrets(
    runs: Runs, problems: Sequence[Problem], peers: Sequence[str], measure: Callable[[Problem, Run], float]
) -> Measures:
    """Median regrets. The `peers` include `random`."""
    header("Problem", "auto", "tpe", *peers, "auto over the best peer", "Without the floor")
    ratios = []
    for problem in problems:
        medians = {
            searcher: float(np.median([measure(problem, run) for run in runs.of(problem, searcher)]))
            for searcher in ["auto", "tpe", *peers]
        }
        ours, best = medians["auto"], min(medians[peer] for peer in peers)
        ratios.append([max(ours, least) / max(best, least) for least in [max(floor(medians["random"]), 1e-12), 1e-12]])
        row(problem.name, *medians.values(), *ratios[-1])
    floored, plain = map(geometric_mean, zip(*ratios))
    measures = {"regret over the best peer's": floored, "the same without the floor": plain}
    for count in sorted({problem.objectives for problem in problems} - {1}):
        own = [ratio for (ratio, _), problem in zip(ratios, problems) if problem.objectives == count]
        measures[f"with {count} objectives"] = geometric_mean(own)
    return measures


def warm_starts(runs: Runs, problems: Sequence[Problem]) -> Measures:
    """The median number of trials that reach the median result of a cold start."""
    header("Problem", "Regret to reach", "Cold", "From a related task", "From a misleading one")
    counts = []
    for problem in problems:
        cold = runs.of(problem, "auto")
        goal = max(
            float(np.median([regret.least(problem, run[: transfers.COLD_TRIALS]) for run in cold])),
            floor(float(np.median([regret.least(problem, run) for run in runs.of(problem, "random")]))),
        )
        warm = [runs.warm(problem, source(problem)) for source in [transfers.related, transfers.misleading]]
        counts.append([float(np.median([_trials_to(goal, run) for run in some])) for some in [cold, *warm]])
        row(problem.name, goal, *counts[-1])
    _, related, misleading = map(geometric_mean, zip(*counts))
    return {"trials from a related task": related, "trials from a misleading task": misleading}


def _trials_to(goal: float, run: Run) -> int:
    """One more than the run has, if it never gets there."""
    return next((number for number, row in enumerate(run, 1) if row and row[0] <= goal), len(run) + 1)


def failures(runs: Runs, problems: Sequence[Problem]) -> Measures:
    """The mean number of failed trials, and the median regret."""
    searchers = ["auto", "tpe", "optuna-tpe", "random"]
    header("Problem", *(f"{name}: {column}" for column in ["failed", "regret"] for name in searchers))
    ratios = []
    for problem in problems:
        each = [runs.of(problem, searcher) for searcher in searchers]
        failed = [float(np.mean([run.count(None) for run in some])) for some in each]
        row(problem.name, *failed, *(float(np.median([regret.least(problem, run) for run in some])) for some in each))
        ratios.append(failed[0] / failed[-1])
    return {"failed trials over random search's": geometric_mean(ratios), "the same at worst": max(ratios)}
