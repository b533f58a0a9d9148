"""Objects that stand in for a script's libraries, so that its functions run without making or training a model."""

from __future__ import annotations

import builtins
import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from ._hyperparameters import HyperParameters

# Installed packages that declare parameters or compute their ranges.
_KEPT = {"keras_tuner", "numpy", "tuner_oracle"}
# Besides all other installed packages.
_REPLACED = ("keras_tuner.src.backend.", "os.", "shutil.", "subprocess.", "time.")
# The audit events that change something outside the process, besides `open`.
_WRITES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.system", "socket.connect", "subprocess.Popen"}
# Several times what a deep ResNet takes. It ends loops that wait for a loss to fall.
_MOST_USES = 30_000
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or")


class NeedsLibraries(BaseException):
    """Stand-ins cannot take the function further. Not an `Exception`, which the function might catch."""


@dataclass
class Answers:
    """What every stand-in says in one run when it is asked for a truth, a number or a length."""

    truth: bool
    number: int
    asked: bool = False
    uses: int = 0


# The answers of the run in progress.
_runs: list[Answers] = []


def _use() -> Answers:
    if not _runs:
        raise RuntimeError("the function keeps a part of a model from one call to the next")
    _runs[-1].uses += 1
    if _runs[-1].uses > _MOST_USES:
        raise NeedsLibraries("it loops for long")
    return _runs[-1]


def _ask() -> Answers:
    answers = _use()
    answers.asked = True
    return answers


class StandIn:
    """Takes any use, and gives another stand-in."""

    _real: Callable[..., object] | None = None

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def __call__(self, *args: object, **kwargs: object) -> object:
        if not any(isinstance(argument, HyperParameters) for argument in (*args, *kwargs.values())):
            return self._another()
        # Whatever is given `hp` may declare parameters.
        if self._real is None:
            raise NeedsLibraries("it gives `hp` to a library")
        return self._real(*args, **kwargs)

    def __getattr__(self, name: str) -> StandIn:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._another()

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (StandIn,)

    def __exit__(self, *error: object) -> None:
        pass

    def __bool__(self) -> bool:
        return _ask().truth

    def __instancecheck__(self, instance: object) -> bool:
        return bool(self)

    def __index__(self) -> int:
        return _ask().number

    __len__ = __index__

    def __iter__(self) -> Iterator[StandIn]:
        return iter([StandIn() for _ in range(len(self))])

    def __format__(self, style: str = "") -> str:
        return str(len(self))

    __str__ = __format__

    def __array__(self, *args: object, **kwargs: object) -> object:
        return sys.modules["numpy"].arange(len(self))

    def _another(self, *args: object, **kwargs: object) -> StandIn:
        _use()
        return StandIn()


for _name in (
    *("getitem", "setitem", "contains", "enter", "next", "neg", "abs", "round", "eq", "ne", "lt", "le", "gt", "ge"),
    *("array_ufunc", "array_function", *_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC)),
):
    setattr(StandIn, f"__{_name}__", StandIn._another)


class Libraries:
    """The names by which the script's own modules, as imported so far, and `owner` reach libraries."""

    def __init__(self, owner: object) -> None:
        scopes = [vars(module) for name, module in list(sys.modules.items()) if _is_script(name)]
        self._names = [
            (names, name)
            for names in [*scopes, getattr(owner, "__dict__", {})]
            for name, value in list(names.items())
            if not name.startswith("__") and any(map(_is_library, _origins(value)))
        ]
        sys.addaudithook(_refuse_writes)

    @contextlib.contextmanager
    def replaced(self, answers: Answers) -> Iterator[None]:
        """Within, those names and the imports inside functions give stand-ins, and nothing can be written."""
        real = [(names, name, names[name]) for names, name in self._names if name in names]
        for names, name, value in real:
            names[name] = StandIn()
            names[name]._real = value
        imports, skips_bytecode = builtins.__import__, sys.dont_write_bytecode
        builtins.__import__, sys.dont_write_bytecode = functools.partial(_import, imports), True
        _runs.append(answers)
        try:
            yield
        finally:
            _runs.pop()
            builtins.__import__, sys.dont_write_bytecode = imports, skips_bytecode
            for names, name, value in real:
                names[name] = value


def is_script_file(file: str) -> bool:
    """Whether the file is the user's own, and no part of Python, of an installed package or of this one."""
    path = Path(file)
    is_standard = file.startswith("<") or path.is_relative_to(Path(os.__file__).parent)
    return not (is_standard or _is_installed(file) or path.parent == Path(__file__).parent)


def _is_installed(file: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)


def _file(module: str) -> str:
    return str(getattr(sys.modules.get(module), "__dict__", {}).get("__file__") or "<none>")


def _is_library(module: str) -> bool:
    package = module.partition(".")[0]
    return f"{module}.".startswith(_REPLACED) or (package not in _KEPT and _is_installed(_file(package)))


def _is_script(module: str) -> bool:
    return module.startswith("keras_tuner.src.applications.") or is_script_file(_file(module))


def _origins(value: object) -> list[str]:
    """The modules that a value comes from. Asks the value itself for nothing, since it may be a lazy import."""
    kind = type(value)
    if issubclass(kind, ModuleType):
        return [vars(value).get("__name__", ""), kind.__module__]
    if kind in (FunctionType, BuiltinFunctionType):
        return [value.__module__ or ""]
    # A script's own layer is as slow as the library's. Data stays, since a range may come from its size.
    classes = value.__mro__ if isinstance(value, type) else kind.__mro__ if callable(value) else ()
    return [one.__module__ for one in classes]


def _import(real: Callable[..., Any], name: str, *rest: Any, **named: Any) -> Any:
    # An `import` statement passes the globals, the locals if it is not in a function, the names and the level.
    is_local = len(rest) == 4 and rest[1] is None and rest[3] == 0
    if is_local and _is_script(rest[0].get("__name__", "")) and _is_library(name):
        return StandIn()
    return real(name, *rest, **named)


def _refuse_writes(event: str, arguments: tuple[Any, ...]) -> None:
    if _runs and (event in _WRITES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))):
        raise NeedsLibraries("it would write a file, start a program or use the network")
