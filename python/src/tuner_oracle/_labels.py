"""What stands for a Python object in a study, which holds only JSON."""

from __future__ import annotations

import enum
import hashlib
import json
import math
import re
import types
from collections.abc import Iterable, Mapping
from typing import Any


def label(value: Any) -> Any:
    """A JSON value stands for itself, and any other for its name or its `repr`."""
    if isinstance(value, enum.Enum):
        return value.name
    if hasattr(value, "tolist") and not isinstance(value, type):
        return label(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value)
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, (list, tuple)):
        return [label(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): label(item) for key, item in value.items()}
    if isinstance(value, types.FunctionType) and value.__name__ == "<lambda>":
        return f"lambda {code_digest(value.__code__)[:6]}"
    return getattr(value, "__name__", None) or re.sub(r" at 0x[0-9a-f]+", "", " ".join(repr(value).split()))


def code_digest(code: types.CodeType) -> str:
    """The same in every process, wherever in its file the code stands."""
    constants = [
        code_digest(it)
        if isinstance(it, types.CodeType)
        else sorted(map(repr, it))
        if isinstance(it, frozenset)
        else it
        for it in code.co_consts
    ]
    return hashlib.sha256(code.co_code + repr((code.co_names, constants)).encode()).hexdigest()


def _key(labelled: Any) -> str:
    """To the oracle, 1 and 1.0 are one value, and `True` is another."""
    whole = json.loads(json.dumps(labelled), parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)
    return json.dumps(whole, sort_keys=True)


class Labels:
    """The values of a choice, each with a label that no other has."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = list(values)
        self.labels: list[Any] = []
        self._places: dict[str, int] = {}
        for place, value in enumerate(self.values):
            labelled = label(value)
            if _key(labelled) in self._places:
                labelled = f"{labelled} #{place + 1}"
            self._places[_key(labelled)] = place
            self.labels.append(labelled)

    def place(self, labelled: Any) -> int | None:
        return self._places.get(_key(labelled))

    def value(self, labelled: Any) -> Any:
        place = self.place(labelled)
        return labelled if place is None else self.values[place]

    def label(self, value: Any) -> Any:
        return next((self.labels[place] for place, own in enumerate(self.values) if own is value), label(value))


def originals(params: Mapping[str, Any], choices: Mapping[str, Labels]) -> dict[str, Any]:
    """`params` with the objects that their labels stand for."""
    return {name: choices[name].value(value) if name in choices else value for name, value in params.items()}
