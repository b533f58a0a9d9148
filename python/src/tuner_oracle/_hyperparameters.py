"""The `hp` that a KerasTuner `build_model(hp)` function takes."""

from __future__ import annotations

import contextlib
import copy
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ._domain import Domain, Listed, Value, choice, numbers, plain, unwrapped
from ._environment import metrics_file, params


@dataclass(frozen=True)
class Parameter:
    """One declaration. KerasTuner lets a name have another domain in each branch."""

    name: str
    domain: Domain

    @property
    def long_name(self) -> str:
        """What a study calls it when the name alone is ambiguous."""
        return f"{self.name}@{self.domain.label()}"


class HyperParameters:
    """Stands in for `keras_tuner.HyperParameters`, with the trial's parameters or with `values`.

    A parameter without a value takes its default. One whose conditions do not hold is `None`.
    """

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        self.values: dict[str, Any] = params() if values is None else dict(values)
        self._expects_values = values is None and metrics_file() is not None
        self._declared: set[str] = set()
        self._active: dict[str, Parameter] = {}
        self._prefix = ""
        self._conditions: list[tuple[str, list[Value]]] = []

    def Int(
        self,
        name: str,
        min_value: int,
        max_value: int,
        step: int | None = None,
        sampling: str | None = "linear",
        default: int | None = None,
        parent_name: str | None = None,
        parent_values: Any = None,
    ) -> Any:
        """An int from `min_value` to `max_value`, both included. On a log scale, `step` is a factor."""
        domain = numbers(name, int, min_value, max_value, step, sampling)
        return self._declare(name, domain, default, int(min_value), parent_name, parent_values)

    def Float(
        self,
        name: str,
        min_value: float,
        max_value: float,
        step: float | None = None,
        sampling: str | None = "linear",
        default: float | None = None,
        parent_name: str | None = None,
        parent_values: Any = None,
    ) -> Any:
        """A float from `min_value` to `max_value`, both included. On a log scale, `step` is a factor."""
        domain = numbers(name, float, min_value, max_value, step, sampling)
        return self._declare(name, domain, default, float(min_value), parent_name, parent_values)

    def Choice(
        self,
        name: str,
        values: Iterable[Any],
        ordered: bool | None = None,
        default: Any = None,
        parent_name: str | None = None,
        parent_values: Any = None,
    ) -> Any:
        """One of `values`. `ordered` has no effect."""
        domain = choice(name, values)
        if default is not None and not domain.holds(plain(name, default)):
            raise ValueError(f"`{name}`: the default {default!r} is not one of {list(domain.values)}")
        return self._declare(name, domain, default, domain.values[0], parent_name, parent_values)

    def Boolean(
        self, name: str, default: bool | None = None, parent_name: str | None = None, parent_values: Any = None
    ) -> Any:
        """`False` or `True`."""
        default = None if default is None else bool(default)
        return self._declare(name, Listed("bool", (False, True)), default, False, parent_name, parent_values)

    def Fixed(self, name: str, value: Any, parent_name: str | None = None, parent_values: Any = None) -> Any:
        """`value`, unless the study says otherwise."""
        value = plain(name, value)
        return self._declare(name, Listed("fixed", (value,)), None, value, parent_name, parent_values)

    @contextlib.contextmanager
    def name_scope(self, name: str) -> Iterator[None]:
        """Puts `name/` before the names within."""
        outer = self._prefix
        self._prefix = f"{outer}{name}/"
        try:
            yield
        finally:
            self._prefix = outer

    @contextlib.contextmanager
    def conditional_scope(self, parent_name: str, parent_values: Any) -> Iterator[None]:
        """The parameters within exist only while the parent has one of these values. The body runs either way."""
        parent = f"{self._prefix}{parent_name}"
        if parent not in self._declared and parent not in self.values:
            raise ValueError(f"`{parent}` must be declared before a condition names it")
        is_list = isinstance(parent_values, Iterable) and not isinstance(parent_values, str)
        values = [plain(parent, value) for value in (parent_values if is_list else [parent_values])]
        self._conditions.append((parent, values))
        try:
            yield
        finally:
            self._conditions.pop()

    def get(self, name: str) -> Any:
        """Raises `ValueError` for an inactive parameter, and `KeyError` for an unknown one."""
        name = f"{self._prefix}{name}"
        if name in self.values:
            return self.values[name]
        if name in self._declared:
            raise ValueError(f"`{name}` is inactive in this trial")
        raise KeyError(f"there is no parameter `{name}`")

    def __getitem__(self, name: str) -> Any:
        return self.get(name)

    def __contains__(self, name: str) -> bool:
        return f"{self._prefix}{name}" in self.values

    def is_active(self, name: str) -> bool:
        """Whether a parameter, given by its full name, has a value."""
        return name in self.values

    def copy(self) -> HyperParameters:
        return copy.deepcopy(self)

    def _declare(
        self, name: str, domain: Domain, default: Any, fallback: Value, parent_name: str | None, parent_values: Any
    ) -> Any:
        if parent_name:
            with self.conditional_scope(parent_name, parent_values):
                return self._declare(name, domain, default, fallback, None, None)
        parameter = Parameter(f"{self._prefix}{name}", domain)
        self._declared.add(parameter.name)
        if not all(self._has(parent, values) for parent, values in self._conditions):
            return None
        # As in KerasTuner, a second declaration gets the first one's value.
        if parameter.name not in self._active:
            self._active[parameter.name] = parameter
            default = None if default is None else plain(name, default)
            self.values[parameter.name] = unwrapped(self._choose(parameter, default, fallback))
        return self.values[parameter.name]

    def _has(self, name: str, values: list[Value]) -> bool:
        return name in self.values and plain(name, self.values[name]) in values

    def _choose(self, parameter: Parameter, default: Value | None, fallback: Value) -> Any:
        for name in (parameter.long_name, parameter.name):
            if name in self.values:
                return self.values[name]
        value = fallback if default is None else default
        if self._expects_values and parameter.domain.levels != 1:
            warnings.warn(f"the study gives no value for `{parameter.name}`, so it is {value!r}", stacklevel=4)
        return value
