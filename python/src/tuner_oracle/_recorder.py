"""An `hp` that takes its values from a function, and notes what one call declares."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Optional

from ._bounds import Sighting
from ._domain import Domain, Value
from ._hyperparameters import HyperParameters, Parameter

# Gives a parameter's value, or `None` for its default.
Pick = Callable[[Parameter], Optional[Value]]


@dataclass
class Call:
    """One call's active parameters, in the order of their declaration."""

    values: dict[Parameter, Value] = field(default_factory=dict)
    defaults: dict[Parameter, Value | None] = field(default_factory=dict)
    conditions: dict[Parameter, dict[Parameter, list[Value]]] = field(default_factory=dict)
    # The values that any `conditional_scope` named, active or not.
    named: dict[Parameter, list[Value]] = field(default_factory=dict)
    error: Exception | None = None

    def sighting(self, name: str, usable: Container[str]) -> Sighting | None:
        """The domain of `name`, if it is active, with the `usable` numbers before it."""
        earlier: dict[str, float] = {}
        for parameter, value in self.values.items():
            if parameter.name == name:
                return Sighting(parameter.domain, earlier)
            if parameter.name in usable and parameter.domain.ends and isinstance(value, (int, float)):
                earlier[parameter.name] = value
        return None


class Recorder(HyperParameters):
    """A name in `widest` is noted with that domain, and still gets a value within the declared one."""

    def __init__(self, pick: Pick, widest: Mapping[str, Domain]) -> None:
        super().__init__({})
        self.call, self._pick, self._widest = Call(), pick, widest

    def copy(self) -> Recorder:
        """Much quicker than a deep copy, and made for every call. What the copy declares is noted nowhere."""
        other = copy.copy(self)
        other.values, other._declared, other._active = dict(self.values), set(self._declared), dict(self._active)
        other.call, other._conditions = Call(), list(self._conditions)
        return other

    @contextlib.contextmanager
    def conditional_scope(self, parent_name: str, parent_values: Any) -> Iterator[None]:
        with super().conditional_scope(parent_name, parent_values):
            name, values = self._conditions[-1]
            if name in self._active:
                parent = self._noted(self._active[name])
                self.call.named.setdefault(parent, []).extend(filter(parent.domain.holds, values))
            yield

    def _choose(self, parameter: Parameter, default: Value | None, fallback: Value) -> Value:
        noted, domain = self._noted(parameter), parameter.domain
        picked = self._pick(noted)
        if noted != parameter and domain.ends and isinstance(picked, (int, float)) and picked > domain.ends[1]:
            picked = domain.spread(2)[-1]
        # A default off the steps is a value that no trial can have.
        usable = [value for value in (picked, default) if value is not None]
        value = next(filter(domain.holds, usable), domain.spread(2)[0])
        self.call.values[noted], self.call.defaults[noted] = value, default
        self.call.conditions[noted] = {self._noted(self._active[name]): values for name, values in self._conditions}
        return value

    def _noted(self, parameter: Parameter) -> Parameter:
        return Parameter(parameter.name, self._widest.get(parameter.name, parameter.domain))
