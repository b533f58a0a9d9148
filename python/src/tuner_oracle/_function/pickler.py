"""Pickling what another process could not import: the functions and classes of a script or a notebook, and closures."""

from __future__ import annotations

import contextlib
import dataclasses
import dis
import enum
import functools
import importlib
import linecache
import marshal
import pickle
import sys
import types
import typing
from collections.abc import Iterator
from typing import IO, Any

from .._labels import code_digest
from . import rebuild

_FUNCTION_ATTRIBUTES = (
    *("__name__", "__qualname__", "__module__", "__doc__"),
    *("__defaults__", "__kwdefaults__"),
)
# A new class gets its own.
_OWN_CLASS_ATTRIBUTES = ("__dict__", "__weakref__", "_abc_impl", "__annotate_func__", "__annotations_cache__")
# What a class must have from the start.
_EARLY_CLASS_ATTRIBUTES = ("__module__", "__doc__", "__slots__", "__orig_bases__")
_CACHED_FUNCTION = type(functools.cache(len))
# Objects that are compared by identity, or that their own names do not lead to.
_SINGLETONS = {
    id(value): (module, name)
    for module in (dataclasses, types)
    for name, value in vars(module).items()
    if (isinstance(value, type) if module is types else type(value).__module__ == "dataclasses")
}


class _Call:
    """Unpickles as the result of a call."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self._reduced = (function, arguments)

    def __reduce__(self) -> Any:
        return self._reduced


class Pickler(pickle.Pickler):
    """Writes such code out, with the globals that it uses. Whatever can be imported goes by its name, as usual."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.modules: dict[str, None] = {}
        """The names of those that the pickle needs, in the order in which it met them."""
        self.functions: list[types.FunctionType] = []
        """Those that were written out."""
        self._namespaces: dict[int, Any] = {}
        self._sources: dict[str, _Call] = {}

    def reducer_override(self, value: Any) -> Any:
        if id(value) in _SINGLETONS:
            return getattr, _SINGLETONS[id(value)]
        if isinstance(value, (type, types.FunctionType, _CACHED_FUNCTION, typing.TypeVar)):
            if _is_importable(value):
                self.modules[value.__module__] = None
                return NotImplemented
            return self._definition(value)
        if isinstance(value, types.ModuleType):
            self.modules[value.__name__] = None
            return importlib.import_module, (value.__name__,)
        if value is sys.stdout or value is sys.stderr:
            return getattr, (sys, "stdout" if value is sys.stdout else "stderr")
        return _part_of_definition(value)

    def _definition(self, value: Any) -> Any:
        if isinstance(value, types.FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return _class(value) if value.__module__ != "builtins" else NotImplemented
        if isinstance(value, typing.TypeVar):
            return typing.TypeVar, (value.__name__, *value.__constraints__)
        return rebuild.cached, (value.__wrapped__, *value.cache_parameters().values())

    def _function(self, function: types.FunctionType) -> Any:
        self.functions.append(function)
        code, namespace = function.__code__, function.__globals__
        home = sys.modules.get(namespace.get("__name__", ""))
        if getattr(home, "__dict__", None) is not namespace:
            home = None
        is_importable = home is not None and namespace["__name__"] != "__main__"
        used = {} if is_importable else used_globals(function)
        for value in [*used.values(), *closed_over(function).values()]:
            if isinstance(value, types.ModuleType):
                self._note_submodules(value.__name__, {name for inner in codes(code) for name in inner.co_names})
        # Functions that share their globals go on sharing them.
        shared = self._namespaces.setdefault(id(namespace), _Call(vars, home) if home else {})
        file = code.co_filename
        source = self._sources.setdefault(file, _Call(rebuild.remember_source, file, linecache.getlines(file)))
        attributes = {
            **{name: getattr(function, name) for name in _FUNCTION_ATTRIBUTES},
            **vars(function),
            **_annotations(function),
        }
        state = (used, attributes, _is_in_main(function))
        return rebuild.function, (code, shared, function.__closure__, source), state, None, None, rebuild.fill_function

    def _note_submodules(self, package: str, attributes: set[str]) -> None:
        """After `import scipy.optimize`, a function names only `scipy`."""
        for name in sorted(f"{package}.{attribute}" for attribute in attributes):
            if name in sys.modules:
                self.modules[name] = None
                self._note_submodules(name, attributes)


class SteadyPickler(Pickler):
    """For a hash: its bytes depend neither on where code stands, nor on the order of a set. They cannot be loaded."""

    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, types.CodeType):
            return code_digest(value)
        if isinstance(value, (set, frozenset)):
            return repr(sorted(map(repr, value)))
        return "source" if isinstance(value, _Call) else None


def _class(cls: type) -> Any:
    if type(cls).__name__ == "_TypedDictMeta":
        return rebuild.typed_dict, (cls.__name__, cls.__annotations__, vars(cls)["__total__"])
    attributes = {
        name: value
        for name, value in vars(cls).items()
        if name not in _OWN_CLASS_ATTRIBUTES and not isinstance(value, types.MemberDescriptorType)
    }
    attributes.update(_annotations(cls) if "__annotate_func__" in vars(cls) else {})
    body = {name: attributes.pop(name) for name in _EARLY_CLASS_ATTRIBUTES if name in attributes}
    body["__qualname__"] = cls.__qualname__
    if issubclass(cls, enum.Enum):
        body.update({"__init__": attributes["__init__"]} if "__init__" in attributes else {})
        body.update({name: member.value for name, member in cls.__members__.items()})
        is_method = (types.FunctionType, property, classmethod, staticmethod)
        attributes = {name: it for name, it in attributes.items() if isinstance(it, is_method) and name not in body}
    state = (attributes, _is_in_main(cls))
    return rebuild.empty_class, (cls.__name__, cls.__bases__, type(cls), body), state, None, None, rebuild.fill


def _annotations(definition: Any) -> dict[str, Any]:
    """Since Python 3.14 they are worked out only now, and may name what is imported only for a type checker."""
    try:
        return {"__annotations__": definition.__annotations__}
    except NameError:
        return {}


def _part_of_definition(value: Any) -> Any:
    kind = type(value)
    if kind is types.CodeType:
        return marshal.loads, (marshal.dumps(value),)
    if kind is types.CellType:
        # Filled only once it is made, since it may hold the function that has it.
        with contextlib.suppress(ValueError):
            return rebuild.cell, (), ({"cell_contents": value.cell_contents}, False), None, None, rebuild.fill
        return rebuild.cell, ()
    if kind is types.MethodType and isinstance(value.__self__, type) and not _is_importable(value.__self__):
        # Its class may not have been filled yet.
        return types.MethodType, (value.__func__, value.__self__)
    if kind is property:
        return property, (value.fget, value.fset, value.fdel, value.__doc__)
    if kind in (classmethod, staticmethod):
        return kind, (value.__func__,)
    if kind is functools.cached_property:
        return rebuild.cached_property, (value.func, value.attrname)
    if kind is types.MappingProxyType:
        return rebuild.read_only, (dict(value),)
    return NotImplemented


def _is_importable(value: Any) -> bool:
    found: Any = sys.modules.get(value.__module__)
    for part in getattr(value, "__qualname__", value.__name__).split("."):
        found = getattr(found, part, None)
    return found is value and value.__module__ != "__main__"


def _is_in_main(value: Any) -> bool:
    return getattr(sys.modules["__main__"], value.__name__, None) is value


def codes(code: types.CodeType) -> Iterator[types.CodeType]:
    """A function's code, and that of the functions, classes and comprehensions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes(constant)


def operands(function: types.FunctionType, *operations: str) -> Iterator[str]:
    for code in codes(function.__code__):
        yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)


def used_globals(function: types.FunctionType) -> dict[str, Any]:
    names = operands(function, "LOAD_GLOBAL", "LOAD_NAME")
    # The other process knows where the script is there.
    return {name: function.__globals__[name] for name in names if name in function.__globals__ and name != "__file__"}


def closed_over(function: types.FunctionType) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):
            found[name] = cell.cell_contents
    return found
