"""Finding the space of a `build_model(hp)` function by calling it with many values.

The calls are: all defaults, all largest values, and some random points. A call that declares something new is a
witness, and is repeated with one value changed at a time. That finds further branches, and shows at which values of
its parents a parameter goes away. In doubt a parameter is left active, which can only cost a repeated trial.
"""

from __future__ import annotations

import contextlib
import random
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ._domain import Domain, Listed, Value
from ._hyperparameters import HyperParameters, Parameter

_RANDOM_CALLS = 32
_MOST_CALLS = 5000
# A parameter with more values than this is a parent only where the function says so.
_MOST_PARENT_LEVELS = 64


class UnboundedSpace(Exception):
    """The function keeps declaring new parameters."""


@dataclass
class _Call:
    """One call's active parameters, in the order of their declaration."""

    values: dict[Parameter, Value] = field(default_factory=dict)
    defaults: dict[Parameter, Value | None] = field(default_factory=dict)
    conditions: dict[Parameter, dict[Parameter, list[Value]]] = field(default_factory=dict)
    # The values that any `conditional_scope` named, active or not.
    named: dict[Parameter, list[Value]] = field(default_factory=dict)
    error: Exception | None = None


class _Recorder(HyperParameters):
    def __init__(self, pick: Callable[[Parameter], Value | None]) -> None:
        super().__init__({})
        self.call, self._pick = _Call(), pick

    @contextlib.contextmanager
    def conditional_scope(self, parent_name: str, parent_values: Any) -> Iterator[None]:
        with super().conditional_scope(parent_name, parent_values):
            name, values = self._conditions[-1]
            if parent := self._active.get(name):
                self.call.named.setdefault(parent, []).extend(filter(parent.domain.holds, values))
            yield

    def _choose(self, parameter: Parameter, default: Value | None, fallback: Value) -> Value:
        # A default off the steps is a value that no trial can have.
        usable = [value for value in (self._pick(parameter), default) if value is not None]
        value = next(filter(parameter.domain.holds, usable), parameter.domain.spread(2)[0])
        self.call.values[parameter], self.call.defaults[parameter] = value, default
        self.call.conditions[parameter] = {self._active[name]: values for name, values in self._conditions}
        return value


class Explorer:
    """Calls `build` as it is made. An error with all values at their defaults is raised; later ones become `notes`."""

    def __init__(self, build: Callable[[HyperParameters], object]) -> None:
        self.notes: list[str] = []
        self._build = build
        self._calls: list[_Call] = []
        self._witness: dict[Parameter, _Call] = {}
        self._waiting: deque[_Call] = deque()
        # For a parameter and a parent, the parent's values that made it go away.
        self._absent: dict[tuple[Parameter, Parameter], set[Value]] = {}
        self._explore()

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

    def _explore(self) -> None:
        if error := self._call(lambda parameter: None).error:
            raise error
        self._call(lambda parameter: parameter.domain.spread(2)[-1])
        draws = random.Random(0)
        for _ in range(_RANDOM_CALLS):
            self._call(lambda parameter: draws.choice(parameter.domain.spread(_first_look(parameter.domain))))
            while self._waiting:
                self._vary(self._waiting.popleft())
                if len(self._calls) > _MOST_CALLS:
                    raise UnboundedSpace(
                        f"new parameters still appear after {_MOST_CALLS} calls; "
                        "does a name or a range depend on a float, or on chance?"
                    )
        if failed := [call for call in self._calls if call.error]:
            values = {parameter.name: value for parameter, value in failed[0].values.items()}
            self.notes.append(
                f"{len(failed)} of {len(self._calls)} calls failed, first at {values}: {failed[0].error!r}"
            )
        for name in dict.fromkeys(one.name for one in self._witness if self._overlaps(one)):
            self.notes.append(f"the range of `{name}` varies in a way that `when` cannot say; check its entries")

    def _call(self, pick: Callable[[Parameter], Value | None]) -> _Call:
        recorder = _Recorder(pick)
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

    def _vary(self, witness: _Call) -> None:
        for parent, own in witness.values.items():
            domain, tried = parent.domain, {own}
            count = _first_look(domain) if self._witness[parent] is witness else 2
            matters = self._change(witness, parent, [*domain.spread(count), *witness.named.get(parent, [])], tried)
            if matters and _is_small(domain):
                self._change(witness, parent, domain.spread(max(count, _MOST_PARENT_LEVELS)), tried)

    def _change(self, witness: _Call, parent: Parameter, values: list[Value], tried: set[Value]) -> bool:
        """Says whether any of the values changed what is declared."""
        matters = False
        for value in values:
            if value in tried:
                continue
            tried.add(value)
            call = self._call({**witness.values, parent: value}.get)
            matters |= call.values.keys() != witness.values.keys()
            for child in witness.values:
                if child not in call.values and not call.error:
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


def _first_look(domain: Domain) -> int:
    """How many values of a new parameter to try."""
    if isinstance(domain, Listed):
        return max(domain.levels, 2)
    return 16 if _is_small(domain) else 5


def _is_small(domain: Domain) -> bool:
    return isinstance(domain, Listed) or (domain.levels is not None and domain.levels <= _MOST_PARENT_LEVELS)


def _precedes(parent: Parameter, child: Parameter, call: _Call) -> bool:
    return parent != child and next(one for one in call.values if one in (parent, child)) == parent
