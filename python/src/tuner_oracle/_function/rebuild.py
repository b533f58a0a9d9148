"""What a pickle calls to make functions and classes again. Stored studies name these, so none may be renamed."""

from __future__ import annotations

import functools
import linecache
import sys
import types
import typing
from typing import Any


def remember_source(file: str, lines: list[str]) -> None:
    """For tracebacks. An entry without a time is never checked against the disk."""
    linecache.cache[file] = (sum(map(len, lines)), None, lines, file)


def function(code: types.CodeType, namespace: dict[str, Any], cells: Any, source: object) -> types.FunctionType:
    """`source` is there only to be unpickled first."""
    namespace.setdefault("__builtins__", __builtins__)
    return types.FunctionType(code, namespace, None, None, cells)


def fill_function(made: types.FunctionType, state: tuple[dict[str, Any], dict[str, Any], bool]) -> None:
    used_globals, attributes, is_in_main = state
    made.__globals__.update(used_globals)
    fill(made, (attributes, is_in_main))


def cell() -> Any:
    return types.CellType()


def empty_class(name: str, bases: tuple[type, ...], metaclass: type, body: dict[str, Any]) -> type:
    def run_body(namespace: dict[str, Any]) -> None:
        # An enum's namespace notices only what is set one by one.
        for key, value in body.items():
            namespace[key] = value

    return types.new_class(name, bases, {"metaclass": metaclass}, run_body)


def fill(made: Any, state: tuple[dict[str, Any], bool]) -> None:
    attributes, is_in_main = state
    for name, value in attributes.items():
        setattr(made, name, value)
    if is_in_main:
        # So that the function can pickle it in the usual way, as when it saves a model.
        setattr(sys.modules["__main__"], made.__name__, made)


def read_only(mapping: dict[Any, Any]) -> Any:
    return types.MappingProxyType(mapping)


def cached(wrapped: Any, maxsize: int | None, typed: bool) -> Any:
    return functools.lru_cache(maxsize, typed)(wrapped)


def cached_property(getter: Any, name: str) -> Any:
    made = functools.cached_property(getter)
    made.attrname = name
    return made


def typed_dict(name: str, fields: dict[str, Any], total: bool) -> Any:
    make: Any = typing.TypedDict
    return make(name, fields, total=total)
