"""A function as a file: a line of JSON that says what it needs, and then its pickle."""

from __future__ import annotations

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
from typing import IO, Any

from .._labels import Labels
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
        self.fingerprint = _fingerprint(pickler.functions, self.imports)

    def write(self, file: IO[bytes], path: Iterable[str]) -> None:
        """`path` is what `sys.path` is to begin with."""
        script = getattr(sys.modules["__main__"], "__file__", None)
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
            waiting += _used_by(name) if modules.local_file(name) else []
    return sorted(found, key=lambda name: (source_of(name) is not None, name.startswith("tuner_oracle")))


def _used_by(module: str) -> list[str]:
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


def _fingerprint(functions: list[types.FunctionType], imports: list[str]) -> str:
    """Changes with the code, but not with its place in a file, or with the data that it uses."""
    parts = {file.read_bytes() for name in imports if (file := source_of(name))}
    for code in (code for function in functions for code in codes(function.__code__)):
        parts.add(code.co_code + repr((code.co_names, [_stable(value) for value in code.co_consts])).encode())
    return hashlib.sha256(b"".join(sorted(parts))).hexdigest()[:16]


def _stable(constant: Any) -> Any:
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    return None if isinstance(constant, types.CodeType) else constant
