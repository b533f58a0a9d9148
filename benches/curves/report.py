"""The table of a group of tasks.

Regret is 0 at the least known error and 1 at the median random point's. A figure is its geometric mean over tasks and
seeds. An interval holds 95% of bootstrap draws of the seeds, so it speaks of these tasks and not of others like them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from task import BUDGET, INTERVAL, Result, Task

# One lucky search must not outweigh the rest.
LEAST_REGRET = 1e-3
DRAWS = 2000
SHOWN_EPOCHS = (250, 500, BUDGET)

Array = NDArray[np.float64]
# The results of one set-up, by task and seed.
Results = Sequence[Sequence[Result]]


def log_regrets(task: Task, errors: Sequence[float]) -> Array:
    return np.log(np.maximum([task.regret(error) for error in errors], LEAST_REGRET))


def regrets(tasks: Sequence[Task], results: Results, rng: np.random.Generator) -> Array:
    """By draw and by epochs spent. The first draw has every seed once."""
    means = []
    for task, searches in zip(tasks, results):
        # A search that ended early stays at its last error.
        padded = [np.pad(search.errors, (0, BUDGET // INTERVAL - len(search.errors)), "edge") for search in searches]
        logs = np.array([log_regrets(task, errors) for errors in padded])
        counts = rng.multinomial(len(logs), np.full(len(logs), 1 / len(logs)), DRAWS)
        counts[0] = 1
        means.append(counts @ logs / len(logs))
    return np.exp(np.mean(means, axis=0))


def share_to_reach(regret: Array, goal: Array) -> Array:
    """For each draw, the share of the budget after which its regret is down to its goal."""
    intervals_above = (regret > goal[:, None]).sum(axis=1)
    return np.where(regret[:, -1] <= goal, (intervals_above + 1) * INTERVAL / BUDGET, np.inf)


def with_interval(draws: Array) -> str:
    figures = (draws[0], *np.quantile(draws, [0.025, 0.975], method="nearest"))
    return "{} ({} to {})".format(*(f"{figure:.2f}" if np.isfinite(figure) else "never" for figure in figures))


def table(tasks: Sequence[Task], setups: Mapping[str, Results]) -> str:
    rng = np.random.default_rng(0)
    curves = {setup: regrets(tasks, results, rng) for setup, results in setups.items()}
    peers = [setup for setup in setups if setup.startswith("optuna:")]
    best = min(peers or setups, key=lambda setup: curves[setup][0, -1])
    head = ["Set-up", "Seeds", "Trials", "Attempts", *(f"Regret at {epochs}" for epochs in SHOWN_EPOCHS)]
    head += ["Of the best completed trial", f"Over `{best}`", "Budget to reach it"]
    rows = [head, ["---"] * len(head)]
    for setup, results in setups.items():
        searches = [search for of_task in results for search in of_task]
        winners = [log_regrets(task, [search.winner for search in of_task]) for task, of_task in zip(tasks, results)]
        row = [f"`{setup}`", str(len(results[0]))]
        row += [f"{np.mean([getattr(search, count) for search in searches]):.0f}" for count in ("trials", "attempts")]
        row += [f"{curves[setup][0, epochs // INTERVAL - 1]:.3f}" for epochs in SHOWN_EPOCHS]
        row.append(f"{np.exp(np.mean(winners)):.3f}")
        goal = curves[best][:, -1]
        comparisons = (curves[setup][:, -1] / goal, share_to_reach(curves[setup], goal))
        rows.append(row + ["" if setup == best else with_interval(draws) for draws in comparisons])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
