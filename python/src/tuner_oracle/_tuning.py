"""Giving a restored optimizer this trial's settings, since under `pbt` its checkpoint may be another trial's."""

from __future__ import annotations

from typing import Any

from ._report import scalar

Group = dict[str, Any]
"""The settings with which one of a PyTorch optimizer's `param_groups` began."""


def rescaled(rate: float, saved_first: float, own_first: float) -> float:
    """What a schedule that has made `rate` of `saved_first` would have made of `own_first`."""
    if own_first == saved_first:
        return rate
    return own_first * (rate / saved_first) if saved_first else own_first


def settings_of(optimizer: Any) -> list[Group]:
    """Those of a PyTorch optimizer that has not trained yet."""
    return [
        {name: value for name, value in group.items() if isinstance(value, (int, float, tuple))}
        # A warm-up has already lowered `lr`, and some optimizers have none.
        | {"lr": scalar(group.get("initial_lr", group.get("lr")))}
        for group in optimizer.param_groups
    ]


def retune(optimizer: Any, schedulers: list[Any], saved: list[Group], own: list[Group]) -> None:
    """Changes a restored PyTorch optimizer and its schedulers, where its `own` settings differ from the `saved`."""
    for index, (group, theirs, ours) in enumerate(zip(optimizer.param_groups, saved, own)):
        changed = {name: value for name, value in ours.items() if value != theirs.get(name)}
        if changed.get("lr") is not None:
            changed["lr"] = rescaled(group["lr"], theirs["lr"], ours["lr"])
            for rates in _base_rates(schedulers):
                rates[index] = rescaled(rates[index], theirs["lr"], ours["lr"])
        group.update(changed)


def _base_rates(schedulers: list[Any]) -> list[list[float]]:
    """What the schedulers multiply, with those within a `SequentialLR` or a `ChainedScheduler`."""
    own = [scheduler.base_lrs for scheduler in schedulers if hasattr(scheduler, "base_lrs")]
    return own + [rates for scheduler in schedulers for rates in _base_rates(getattr(scheduler, "_schedulers", []))]
