"""A function as a file: a line of JSON that says what it needs, and then its pickle."""

from __future__ import annotations

import ast
import contextlib
import hashlib
import importlib.util
import json
import os
import shutil
import sys
import tempfile
import types
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO

from .._labels import Labels, code_digest
from . import modules
from .pickler import Pickler, closed_over, codes, operands, used_globals


class Payload:
    """A function with the objects of its choices, pickled as they are now."""

    def __init__(self, function: Callable[..., object], choices: Mapping[str, Labels]) -> None:
        self._pickle = tempfile.TemporaryFile()  # noqa: SIM115
        pickler = Pickler(self._pickle)
        try:
            pickler.dump((function, choices))
        except Exception as error:
            self._pickle.close()
            what = _culprit(pickler.functions) or "the function"
            mend = "make it within the function, or in a module that the function imports"
            raise TypeError(f"{what} cannot be sent to another process ({error}); {mend}") from None
        self.imports = _imports(pickler.modules, pickler.functions)
        self.fingerprint = fingerprint(pickler.functions, self.imports)

    def write(self, file: IO[bytes], path: Iterable[str], script: str | None) -> None:
        """`path` is what `sys.path` is to begin with, and `script` its `__file__`. Both may be relative to the file."""
        header = {"path": list(path), "imports": self.imports, "argv": sys.argv, "script": script}
        file.write(json.dumps(header).encode() + b"\n")
        with self._pickle:
            self._pickle.seek(0)
            shutil.copyfileobj(self._pickle, file)
        file.flush()


def _culprit(functions: list[types.FunctionType]) -> str | None:
    """Names the variable that cannot be pickled. The function that was met last is the nearest to it."""
    for function in reversed(functions):
        for name, value in {**used_globals(function), **closed_over(function)}.items():
            try:
                with Path(os.devnull).open("wb") as nowhere:
                    Pickler(nowhere).dump(value)
            except Exception:
                return f"`{name}`, which `{function.__name__}` uses,"
    return None


def _imports(needed: Iterable[str], functions: list[types.FunctionType]) -> list[str]:
    """The modules that are worth importing ahead. The user's own come after the installed ones that they use."""
    waiting = list(needed)
    for function in functions:
        # A function that sets a variable may do so for the sake of a later import.
        if not any({"environ", "putenv"} & {*code.co_names} for code in codes(function.__code__)):
            waiting += operands(function, "IMPORT_NAME")
    found: dict[str, None] = {}
    for name in waiting:
        if name and name != "__main__" and name not in found:
            found[name] = None
            waiting += _used_by(name, source) if (source := source_of(name)) else []
    return sorted(found, key=lambda name: (source_of(name) is not None, name.startswith("tuner_oracle")))


def _used_by(module: str, source: Path) -> list[str]:
    if module not in sys.modules:
        nodes = [node for statement in modules.statements(source) for node in ast.walk(statement)]
        names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        return [name for name in names if name and source_of(name)]
    values = list(vars(sys.modules[module]).values())
    names = [value.__name__ for value in values if isinstance(value, types.ModuleType)]
    names += [value.__module__ for value in values if isinstance(value, (type, types.FunctionType))]
    return [name for name in names if name in sys.modules]


def source_of(name: str) -> Path | None:
    """The file of a module of the user's own or, if it has not been imported, that of its top package."""
    if name in sys.modules:
        return modules.local_file(name)
    with contextlib.suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(name.partition(".")[0])
        if spec and spec.has_location and spec.origin and modules.is_local_file(spec.origin):
            return Path(spec.origin).absolute()
    return None


def fingerprint(functions: Iterable[types.FunctionType], imports: Iterable[str] = ()) -> str:
    """Changes with the code and its constants, but not with its place in a file, or with the data that it uses."""
    parts = {file.read_bytes() for name in imports if (file := source_of(name))}
    for function in functions:
        named = [value for name, value in used_globals(function).items() if name.isupper()]
        constants = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values(), *named]
        plain = [value for value in constants if isinstance(value, (int, float, str))]
        parts.add(f"{code_digest(function.__code__)} {plain}".encode())
    return hashlib.sha256(b"".join(sorted(parts))).hexdigest()[:16]
