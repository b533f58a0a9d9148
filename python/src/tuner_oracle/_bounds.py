"""Ranges that depend on other values, as in `hp.Int("b", 1, a)`.

A study gives such a parameter its widest range, and a `require` line for each end that moves. The line is found by
fitting a straight line, cut off where the end stops moving, and is kept only if it explains every call.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from ._domain import Domain, Listed, Range

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_DENOMINATORS = (1, 2, 3, 4, 5, 8, 10, 16, 100, 1000)


@dataclass(frozen=True)
class Sighting:
    """A parameter's domain in one call, with the numbers that were declared before it."""

    domain: Domain
    earlier: Mapping[str, float]


def widest(domains: Sequence[Domain]) -> Domain | None:
    """The domain of which all these are stretches, if there is one."""
    first, spans = domains[0], [span for domain in domains if (span := domain.ends)]
    if len(spans) < len(domains) or any(domain.type != first.type for domain in domains):
        return None
    if isinstance(first, Range):
        low, high = min(low for low, _ in spans), max(high for _, high in spans)
        whole = {replace(domain, low=low, high=high) for domain in domains if isinstance(domain, Range)}
        are_aligned = first.step is None or all(_is_whole((start - low) / first.step) for start, _ in spans)
        return whole.pop() if len(whole) == 1 and are_aligned else None
    lists = [sorted(domain.values, key=_number) for domain in domains if isinstance(domain, Listed)]
    values = sorted({value for one in lists for value in one}, key=_number)
    are_stretches = all(one == values[values.index(one[0]) : values.index(one[-1]) + 1] for one in lists)
    return Listed("choice", tuple(values)) if are_stretches and first.type == "choice" else None


def requirements(name: str, sightings: Sequence[Sighting]) -> list[str] | None:
    """The lines that keep a parameter within its moving ends, or `None` if one has no such line."""
    spans = [span for sighting in sightings if (span := sighting.domain.ends)]
    is_int = all(isinstance(end, int) for span in spans for end in span)
    lines = []
    for side, sign in enumerate((-1, 1)):
        ends = [span[side] for span in spans]
        if len(set(ends)) > 1:
            fits = (_fit(name, sign, ends, term, values, is_int) for term, values in _terms(sightings))
            if (line := next(filter(None, fits), None)) is None:
                return None
            lines.append(line)
    return lines


def _terms(sightings: Sequence[Sighting]) -> Iterator[tuple[str, list[float]]]:
    """Each earlier parameter, nearest first, and then each pair of them, with its value in every call."""
    names = [name for name in reversed(list(sightings[0].earlier)) if all(name in one.earlier for one in sightings)]
    for name in names:
        yield name, [one.earlier[name] for one in sightings]
    for (second, first), (symbol, combine) in itertools.product(itertools.combinations(names, 2), _OPERATORS.items()):
        yield f"({first} {symbol} {second})", [combine(one.earlier[first], one.earlier[second]) for one in sightings]


def _fit(name: str, sign: int, ends: list[float], term: str, values: list[float], is_int: bool) -> str | None:
    """`sign` is 1 for an upper end. A lower end is the upper end of the negated parameter."""
    points = sorted({(value, sign * end) for value, end in zip(values, ends)})
    least, most = min(end for _, end in points), max(end for _, end in points)
    moving = [point for point in points if least < point[1] < most]
    if len({end for _, end in moving}) < 2:
        moving = points
    (left, start), (right, stop) = moving[0], moving[-1]
    if left == right:
        return None
    for denominator in _DENOMINATORS:
        slope = Fraction((stop - start) / (right - left)).limit_denominator(denominator)
        # `scale * end <= factor * value + offset`, where an int's end is rounded down.
        scale, factor = slope.denominator, slope.numerator
        offset = round(max(scale * end - factor * value for value, end in moving), 9)
        line = [(factor * value + offset) / scale for value, _ in points]
        line = [math.floor(end + 1e-9) for end in line] if is_int else line
        if not all(
            math.isclose(min(max(end, least), most), seen, abs_tol=1e-12) for end, (_, seen) in zip(line, points)
        ):
            continue
        # Any two ends lie on a line, so they are more likely two branches.
        if len(set(ends)) == 2 and (scale, sign * factor, offset) != (1, 1, 0):
            return None
        relation = "<=" if sign == 1 else ">="
        text = f"{_times(scale, name)} {relation} {_sum(sign * factor, term, sign * offset)}"
        is_cut_off = min(line) < least and not math.isclose(min(line), least, abs_tol=1e-12)
        return f"{text} or {name} {relation} {sign * least}" if is_cut_off else text
    return None


def _sum(factor: int, term: str, offset: float) -> str:
    if factor < 0:
        return f"{offset:.12g} - {_times(-factor, term)}"
    return _times(factor, term) + (f" {'-' if offset < 0 else '+'} {abs(offset):.12g}" if offset else "")


def _times(factor: int, term: str) -> str:
    return term if factor == 1 else f"{factor} * {term}"


def _is_whole(number: float) -> bool:
    return math.isclose(number, round(number), abs_tol=1e-9)


def _number(value: object) -> float:
    assert isinstance(value, (int, float))
    return value
