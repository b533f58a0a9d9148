"""The parameters of a space, with the keys that they have in a study file."""

from __future__ import annotations

import copy
import enum
from collections.abc import Iterable, Mapping
from typing import Any, Optional

from ._labels import Labels, label

When = Optional[Mapping[str, Any]]


class _Absent(enum.Enum):
    """For a `default`, of which `None` is one."""

    ABSENT = enum.auto()


class Parameter:
    """`when` lists the values of other parameters at which it exists. `default` is its value in a point without it."""

    def __init__(self, kind: str, when: When, default: Any, **keys: Any) -> None:
        self._keys = {"type": kind, **{key: label(value) for key, value in keys.items() if value is not None}}
        self._when, self._default = when or {}, default
        self.choices: Labels | None = None

    def entry(self, choices: Mapping[str, Labels]) -> dict[str, Any]:
        """As a study file has it. `choices` are those of the whole space."""
        entry = dict(self._keys)
        for parent, values in self._when.items():
            listed = values if isinstance(values, (list, tuple, set, range)) else [values]
            convert = choices[parent].label if parent in choices else label
            entry.setdefault("when", {})[parent] = [convert(value) for value in listed]
        if self._default is not _Absent.ABSENT:
            entry["default"] = (self.choices.label if self.choices else label)(self._default)
        return entry

    def only_when(self, when: Mapping[str, Any]) -> Parameter:
        """A copy with more conditions."""
        other = copy.copy(self)
        other._when = {**self._when, **when}
        return other

    def __repr__(self) -> str:
        keys = ", ".join(f"{key}={value!r}" for key, value in self.entry({}).items() if key != "type")
        return f"{type(self).__name__}({keys})"


class Float(Parameter):
    """Any number from `min` to `max`, or those in steps of `step`. With `log`, draws are even over the logarithm."""

    def __init__(
        self,
        min: float,
        max: float,
        *,
        step: float | None = None,
        log: bool = False,
        when: When = None,
        default: float | _Absent = _Absent.ABSENT,
    ) -> None:
        super().__init__("float", when, default, min=min, max=max, step=step, log=log)


class Int(Parameter):
    """A whole number from `min` to `max`, both included."""

    def __init__(
        self,
        min: int,
        max: int,
        *,
        step: int = 1,
        log: bool = False,
        when: When = None,
        default: int | _Absent = _Absent.ABSENT,
    ) -> None:
        super().__init__("int", when, default, min=min, max=max, step=step, log=log)


class Choice(Parameter):
    """One of `values`. They may be any objects: a study shows the name or `repr` of one that is not JSON."""

    def __init__(self, values: Iterable[Any], *, when: When = None, default: Any = _Absent.ABSENT) -> None:
        if isinstance(values, (str, set, frozenset)):
            raise TypeError(f"expected the values of a choice as a list, found {values!r}")
        choices = Labels(values)
        super().__init__("choice", when, default, values=choices.labels)
        self.choices = choices


class Bool(Parameter):
    """`False` or `True`."""

    def __init__(self, *, when: When = None, default: bool | _Absent = _Absent.ABSENT) -> None:
        super().__init__("bool", when, default)


class Fixed(Parameter):
    """Always `value`, which may be any object."""

    def __init__(self, value: Any, *, when: When = None, default: Any = _Absent.ABSENT) -> None:
        super().__init__("fixed", when, default)
        self._keys["value"], self.choices = label(value), Labels([value])


def read_space(space: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Labels]]:
    """The `space` of a study file, and the objects of its choices."""
    parameters = {name: _parameter(name, value) for name, value in space.items()}
    choices = {name: it.choices for name, it in parameters.items() if isinstance(it, Parameter) and it.choices}
    entries = {name: it.entry(choices) if isinstance(it, Parameter) else label(it) for name, it in parameters.items()}
    return entries, choices


def _parameter(name: str, value: Any) -> Parameter | Mapping[str, Any]:
    """As in a study file, a list is a choice, a mapping has the file's keys, and a plain value is fixed."""
    if isinstance(value, (Parameter, Mapping)):
        return value
    if isinstance(value, (list, range)) or getattr(value, "ndim", 0) == 1:
        return Choice(value.tolist() if hasattr(value, "tolist") else value)
    if value is None or isinstance(value, (bool, int, float, str)) or getattr(value, "ndim", None) == 0:
        return Fixed(value)
    raise TypeError(
        f"`{name}` is {value!r}, which could be a range, a choice or one value; use `Float`, `Int`, `Choice` or `Fixed`"
    )
