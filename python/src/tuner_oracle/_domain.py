"""The values of one parameter, translated from KerasTuner's terms into a study file's."""

from __future__ import annotations

import json
import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Union


@dataclass(frozen=True)
class Json:
    """`None`, a list or a dict, in a form that can be hashed and that is not taken for a missing value."""

    text: str

    def __repr__(self) -> str:
        return self.text


Value = Union[bool, int, float, str, Json]

# A study has no reversed log scale, so such a range becomes this many values along it.
_REVERSE_LOG_LEVELS = 21


@dataclass(frozen=True)
class Listed:
    """A choice, a bool or a fixed value."""

    type: str
    values: tuple[Value, ...]

    @property
    def levels(self) -> int:
        return len(self.values)

    @property
    def ends(self) -> tuple[float, float] | None:
        """`None` unless all values are numbers."""
        found = [value for value in self.values if isinstance(value, (int, float)) and not isinstance(value, bool)]
        return (min(found), max(found)) if len(found) == len(self.values) else None

    def spread(self, count: int) -> list[Value]:
        return [self.values[level] for level in _spread_levels(self.levels, count)]

    def holds(self, value: Value) -> bool:
        return value in self.values

    def label(self) -> str:
        text = ",".join(map(str, self.values))
        return text if len(text) <= 32 else f"{zlib.crc32(text.encode()):08x}"

    def entry(self) -> dict[str, Any]:
        details: dict[str, dict[str, Any]] = {"choice": {"values": self.values}, "fixed": {"value": self.values[0]}}
        return {"type": self.type, **details.get(self.type, {})}


@dataclass(frozen=True)
class Range:
    """Ints or floats from `low` to `high`, both included. A `step` is added, never multiplied."""

    type: str
    low: float
    high: float
    step: float | None
    log: bool

    @property
    def levels(self) -> int | None:
        """`None` for a continuous range."""
        return None if self.step is None else int((_exact(self.high) - _exact(self.low)) / _exact(self.step)) + 1

    @property
    def ends(self) -> tuple[float, float]:
        return self.low, self.high

    def spread(self, count: int) -> list[Value]:
        """At most `count` values, evenly spaced, with both ends."""
        if self.levels is not None:
            return [self._at(level) for level in _spread_levels(self.levels, count)]
        inner = [index / (count - 1) for index in range(1, count - 1)]
        low, high = self.low, self.high
        return [low, *(low * (high / low) ** at if self.log else low + (high - low) * at for at in inner), high]

    def holds(self, value: Value) -> bool:
        if isinstance(value, (str, Json)) or not self.low <= value <= self.high:
            return False
        return self.step is None or self._at(round((value - self.low) / self.step)) == value

    def label(self) -> str:
        step = "" if self._has_plain_step() else f"+{self.step}"
        return f"{self.low}..{self.high}{step}{'log' if self.log else ''}"

    def entry(self) -> dict[str, Any]:
        step = {} if self._has_plain_step() else {"step": self.step}
        return {"type": self.type, "min": self.low, "max": self.high, **step, **({"log": True} if self.log else {})}

    def _has_plain_step(self) -> bool:
        return self.step == (1 if self.type == "int" else None)

    def _at(self, level: int) -> Value:
        value = _exact(self.low) + _exact(self.step or 0) * level
        return int(value) if self.type == "int" else float(value)


Domain = Union[Listed, Range]


def plain(name: str, value: Any) -> Value:
    """A value as a domain holds it. Refuses what a study cannot hold."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (bool, int, float, str, Json)):
        return value
    try:
        return Json(json.dumps(value, sort_keys=True))
    except TypeError:
        raise TypeError(
            f"`{name}` can hold only numbers, text, booleans, None, lists and dicts, found {value!r}"
        ) from None


def unwrapped(value: Any) -> Any:
    """A value as the script sees it."""
    return json.loads(value.text) if isinstance(value, Json) else value


def choice(name: str, values: Iterable[Any]) -> Listed:
    distinct = tuple(dict.fromkeys(plain(name, value) for value in values))
    if not distinct:
        raise ValueError(f"`{name}` needs at least one value")
    return Listed("choice", distinct)


def numbers(name: str, kind: type[float], low: float, high: float, step: float | None, sampling: str | None) -> Domain:
    """KerasTuner's `Int` or `Float`, whose `step` is a factor on the two log scales."""
    sampling = (sampling or "linear").lower()
    if sampling not in ("linear", "log", "reverse_log"):
        raise ValueError(f"`{name}`: expected the sampling `linear`, `log` or `reverse_log`, found `{sampling}`")
    if any(
        number is not None and (not math.isfinite(number) or kind(number) != number) for number in (low, high, step)
    ):
        raise ValueError(f"`{name}`: expected finite {kind.__name__}s, found {low} to {high} with the step {step}")
    low, high, step = kind(low), kind(high), None if step is None else kind(step)
    if low > high:
        raise ValueError(f"`{name}`: min_value ({low}) is above max_value ({high})")
    least_step = 0 if sampling == "linear" else 1
    if step is not None and step <= least_step:
        raise ValueError(f"`{name}`: {sampling} sampling needs a step above {least_step}, found {step}")
    if sampling != "linear" and low <= 0:
        raise ValueError(f"`{name}`: {sampling} sampling needs min_value above 0, found {low}")

    if sampling == "linear" or (sampling == "log" and step is None):
        return Range(kind.__name__, low, high, step or (1 if kind is int else None), sampling == "log")
    if step is None:
        values = [low * (high / low) ** (index / (_REVERSE_LOG_LEVELS - 1)) for index in range(_REVERSE_LOG_LEVELS)]
    else:
        values = [low * step**index for index in range(int(math.log(high / low, step) + 1e-8) + 1)]
    if sampling == "reverse_log":
        values = [low + high - value for value in reversed(values)]
    # Rounded, so that 1e-4 * 10 * 10 * 10 prints as 0.1.
    return choice(name, (round(value) if kind is int else float(f"{value:.12g}") for value in values))


def _exact(number: float) -> Decimal:
    """The number as it was written, so that 0.3 is three steps of 0.1."""
    return Decimal(repr(number))


def _spread_levels(levels: int, count: int) -> list[int]:
    return list(range(levels)) if levels <= count else [index * (levels - 1) // (count - 1) for index in range(count)]
