"""Finding the space of a `build_model(hp)` function by calling it with many values.

The calls are: all defaults, all largest values, and some random points. A call that declares something new is a
witness, and is repeated with one value changed at a time. That finds further branches, and shows at which values of
its parents a parameter goes away. In doubt a parameter is left active, which can only cost a repeated trial.

Where one name turns out to have a range that moves with other values, the search starts again with its widest range.
"""

from __future__ import annotations

import random
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from . import _bounds
from ._domain import Domain, Listed, Value
from ._hyperparameters import HyperParameters, Parameter
from ._recorder import Call, Pick, Recorder

_RANDOM_CALLS = 32
_CALLS_FOR_MOVING_RANGES = 256
_MOST_CALLS = 5000
# A parameter with more values than this is a parent only where the function says so.
_MOST_PARENT_LEVELS = 64


class UnboundedSpace(Exception):
    """The function keeps declaring new parameters."""


class Explorer:
    """Calls `build` as it is made. An error with all values at their defaults is raised; later ones become `notes`."""

    def __init__(self, build: Callable[[HyperParameters], object]) -> None:
        self.notes: list[str] = []
        self.require: list[str] = []
        self._build = build
        # The one domain of each name whose range moves.
        self._widest: dict[str, Domain] = {}
        self._calls: list[Call] = []
        self._witness: dict[Parameter, Call] = {}
        self._waiting: deque[Call] = deque()
        # For a parameter and a parent, the parent's values that made it go away.
        self._absent: dict[tuple[Parameter, Parameter], set[Value]] = {}
        self._start()
        if self._widen_with_requirements():
            self._start()
        self._explore()
        if self._widen_overlapping():
            self._start()
            self._explore()
        if failed := [call for call in self._calls if call.error]:
            values = {parameter.name: value for parameter, value in failed[0].values.items()}
            self.notes.append(
                f"{len(failed)} of {len(self._calls)} calls failed, first at {values}: {failed[0].error!r}"
            )

    def space(self) -> dict[str, dict[str, Any]]:
        """The `space` section of a study file."""
        uses = Counter(parameter.name for parameter in self._witness)
        names = {one: one.name if uses[one.name] == 1 else one.long_name for one in self._witness}
        space = {}
        for parameter, witness in self._witness.items():
            entry = space[names[parameter]] = parameter.domain.entry()
            default = witness.defaults[parameter]
            if default is not None and parameter.domain.holds(default):
                entry["default"] = default
            if when := {names[parent]: values for parent, values in self._conditions(parameter)}:
                entry["when"] = when
        return space

    def _start(self) -> None:
        self._calls, self._witness, self._waiting, self._absent = [], {}, deque(), {}
        if error := self._call(lambda parameter: None).error:
            raise error
        self._call(lambda parameter: parameter.domain.spread(2)[-1])
        for index in range(_RANDOM_CALLS):
            self._call(partial(_draw, index, share_of_ends=0))

    def _explore(self) -> None:
        while self._waiting:
            self._vary(self._waiting.popleft())
            if len(self._calls) > _MOST_CALLS:
                raise UnboundedSpace(
                    f"new parameters still appear after {_MOST_CALLS} calls, last `{list(self._witness)[-1].name}`; "
                    "does its name or its range depend on a float, or on chance?"
                )

    def _domains(self) -> dict[str, list[Domain]]:
        domains: dict[str, list[Domain]] = {}
        for parameter in self._witness:
            domains.setdefault(parameter.name, []).append(parameter.domain)
        return domains

    def _widen_with_requirements(self) -> bool:
        if not any(len(domains) > 1 and _bounds.widest(domains) for domains in self._domains().values()):
            return False
        # Ends are drawn often, since they give the widest ranges and the deepest loops.
        for index in range(_CALLS_FOR_MOVING_RANGES):
            self._call(partial(_draw, _RANDOM_CALLS + index, share_of_ends=0.6))
        # A requirement can name only a parameter that the space has once.
        single = {name for name, domains in self._domains().items() if len(domains) == 1}
        for name, domains in self._domains().items():
            if name in single or not (widest := _bounds.widest(domains)):
                continue
            sightings = [sighting for call in self._calls if (sighting := call.sighting(name, single))]
            if lines := _bounds.requirements(name, sightings):
                self.require += lines
                self._widest[name] = widest
                single.add(name)
        return bool(self._widest)

    def _widen_overlapping(self) -> bool:
        before = len(self._widest)
        for name, domains in self._domains().items():
            if not any(self._overlaps(Parameter(name, domain)) for domain in domains):
                continue
            if widest := _bounds.widest(domains):
                self._widest[name] = widest
                self.notes.append(f"`{name}` has its widest range, which depends on other values; add a `require` line")
            else:
                self.notes.append(f"the range of `{name}` varies in a way that `when` cannot say; check its entries")
        return len(self._widest) > before

    def _call(self, pick: Pick) -> Call:
        recorder = Recorder(pick, self._widest)
        call = recorder.call
        try:
            self._build(recorder)
        except Exception as error:
            # The first error keeps its traceback. The others would keep their half-built models alive.
            call.error = error.with_traceback(None) if self._calls else error
        self._calls.append(call)
        if new := [parameter for parameter in call.values if parameter not in self._witness]:
            self._witness.update(dict.fromkeys(new, call))
            self._waiting.append(call)
        return call

    def _vary(self, witness: Call) -> None:
        for parent, own in witness.values.items():
            domain, tried = parent.domain, {own}
            count = _first_look(domain) if self._witness[parent] is witness else 2
            matters = self._change(witness, parent, [*domain.spread(count), *witness.named.get(parent, [])], tried)
            if matters and _is_small(domain):
                self._change(witness, parent, domain.spread(max(count, _MOST_PARENT_LEVELS)), tried)

    def _change(self, witness: Call, parent: Parameter, values: list[Value], tried: set[Value]) -> bool:
        """Says whether any of the values changed what is declared."""
        matters = False
        for value in values:
            if value in tried:
                continue
            tried.add(value)
            wanted = {**witness.values, parent: value}
            call = self._call(wanted.get)
            matters |= call.values.keys() != witness.values.keys()
            # A value that had to move into its range is a second change, so the call proves nothing.
            is_proof = not call.error and all(call.values.get(one, asked) == asked for one, asked in wanted.items())
            for child in witness.values:
                if child not in call.values and is_proof:
                    self._absent.setdefault((child, parent), set()).add(value)
        return matters

    def _conditions(self, child: Parameter) -> Iterator[tuple[Parameter, list[Value]]]:
        calls = [call for call in self._calls if child in call.values]
        for parent in calls[0].values:
            levels = parent.domain.levels
            # Coming first in every call also rules out circles.
            if levels is None or not all(_precedes(parent, child, call) for call in calls):
                continue
            if all(parent in call.conditions[child] for call in calls):
                named = (value for call in calls for value in call.conditions[child][parent])
                values = list(dict.fromkeys(filter(parent.domain.holds, named)))
            elif _is_small(parent.domain):
                absent = self._absent.get((child, parent), set()) - {call.values[parent] for call in calls}
                values = [value for value in parent.domain.spread(levels) if value not in absent]
            else:
                continue
            if len(values) < levels:
                yield parent, values

    def _overlaps(self, parameter: Parameter) -> bool:
        """Whether a trial could have it together with another domain of the same name."""
        for other in self._witness:
            if other.name == parameter.name and other != parameter:
                ours, theirs = dict(self._conditions(parameter)), dict(self._conditions(other))
                if not any(set(ours[parent]).isdisjoint(theirs[parent]) for parent in ours.keys() & theirs.keys()):
                    return True
        return False


def _draw(call: int, parameter: Parameter, share_of_ends: float) -> Value:
    """A random value, which is the same however often the call is repeated."""
    draws, domain = random.Random(f"{call} {parameter.name}"), parameter.domain
    if draws.random() < share_of_ends:
        return draws.choice(domain.spread(2))
    return draws.choice(domain.spread(_MOST_PARENT_LEVELS if share_of_ends else _first_look(domain)))


def _first_look(domain: Domain) -> int:
    """How many values of a new parameter to try."""
    if isinstance(domain, Listed):
        return max(domain.levels, 2)
    return 16 if _is_small(domain) else 5


def _is_small(domain: Domain) -> bool:
    return isinstance(domain, Listed) or (domain.levels is not None and domain.levels <= _MOST_PARENT_LEVELS)


def _precedes(parent: Parameter, child: Parameter, call: Call) -> bool:
    return parent != child and next(one for one in call.values if one in (parent, child)) == parent
