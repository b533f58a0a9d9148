"""Loading the function or HyperModel that `FILE:NAME` names, and saying where the script failed."""

from __future__ import annotations

import ast
import inspect
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ._hyperparameters import HyperParameters
from ._stand_in import NeedsLibraries, is_script_file

_TUNERS = {"BayesianOptimization", "GridSearch", "Hyperband", "RandomSearch", "SklearnTuner", "Tuner"}


class BadTarget(Exception):
    """The argument names nothing that can be called with `hp`."""


@dataclass(frozen=True)
class Target:
    """`owner` is the HyperModel, or else the function."""

    owner: object
    build: Callable[[HyperParameters], object]
    fit: Callable[..., object] | None


def load(target: str) -> Target:
    """`NAME` is a function, a HyperModel class or object, or an expression that gives one."""
    file, _, name = target.partition(".py:")
    path = Path(f"{file}.py")
    if not name or not path.is_file():
        raise BadTarget(f"expected a Python file and a function in it, as in `train.py:build_model`, found `{target}`")
    names = vars(_import(path))
    if name.isidentifier() and name not in names:
        own = [key for key, value in names.items() if getattr(value, "__module__", None) == path.stem]
        raise BadTarget(f"{path} has no function `{name}`; it defines {', '.join(own) or 'none'}")
    found = eval(name, names)
    if isinstance(found, type):
        _check_call(found, 0, name, f"pass them, as in '{path}:{name}(...)'")
        found = found()
    build = getattr(found, "build", found)
    if not callable(build):
        raise BadTarget(f"expected a function or a HyperModel, but `{name}` is no function and has no `build(hp)`")
    _check_call(build, 1, name, f"pass the others, as in '{path}:lambda hp: {name}(hp, ...)'")

    def declare_and_build(hp: HyperParameters) -> None:
        if hasattr(found, "declare_hyperparameters"):
            found.declare_hyperparameters(hp)
        build(hp)

    return Target(found, declare_and_build, getattr(found, "fit", None))


def explain(error: BaseException) -> str:
    """The error, after the last line of the script's own that led to it."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    if isinstance(error, SystemExit):
        what = 'it exits. Keep the reading of arguments and the training under `if __name__ == "__main__":`'
    elif isinstance(error, ModuleNotFoundError):
        what = f"{error}. Run this command with the Python that runs the script"
    else:
        what = str(error) if isinstance(error, NeedsLibraries) else f"{type(error).__name__}: {error}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if is_script_file(frame.filename):
            return f"{frame.filename}:{frame.lineno}: `{frame.line}`: {what}"
    return what


def _import(path: Path) -> ModuleType:
    """As `python FILE` would have it, but without the part under `__main__`, and only up to a KerasTuner search."""
    sys.argv = [str(path)]
    sys.path.insert(0, str(path.resolve().parent))
    module = ModuleType(path.stem)
    module.__file__ = str(path.absolute())
    sys.modules.setdefault(path.stem, module)
    tree = ast.parse(path.read_bytes(), str(path))
    tuners = set(_TUNERS)
    for statement in tree.body:
        if isinstance(statement, ast.ClassDef) and any(_last_name(base) in tuners for base in statement.bases):
            tuners.add(statement.name)
    if searches := [index for index, statement in enumerate(tree.body) if _begins_search(statement, tuners)]:
        del tree.body[searches[0] :]
    exec(compile(tree, str(path), "exec", dont_inherit=True), vars(module))
    return module


def _begins_search(statement: ast.stmt, tuners: set[str]) -> bool:
    if not isinstance(statement, (ast.Assign, ast.Expr)) or not isinstance(statement.value, ast.Call):
        return False
    called = _last_name(statement.value.func)
    return called in tuners if isinstance(statement, ast.Assign) else called == "search"


def _last_name(expression: ast.expr) -> str:
    return ast.unparse(expression).rpartition(".")[2]


def _check_call(function: Callable[..., Any], count: int, name: str, mend: str) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind(*[None] * count)
    except TypeError:
        raise BadTarget(f"`{name}` takes the arguments {signature}; {mend}") from None
