"""The user's own modules, as opposed to installed ones."""

from __future__ import annotations

import ast
import contextlib
import functools
import os
import site
import sys
import sysconfig
import types
from collections import Counter
from pathlib import Path

_NEVER_LOCAL = ("__main__", "__mp_main__", "tuner_oracle", "sitecustomize", "usercustomize")


@functools.cache
def _installed_folders() -> tuple[str, ...]:
    folders = [*map(sysconfig.get_path, ("stdlib", "platstdlib")), *site.getsitepackages()]
    return tuple(f"{folder}{os.sep}" for path in folders for folder in (path, os.path.realpath(path)))


def is_local_file(file: str) -> bool:
    return not file.startswith(_installed_folders()) and not {"site-packages", "dist-packages"} & {*Path(file).parts}


def local_file(name: str) -> Path | None:
    """The file of an imported module, if that is the user's own."""
    module = sys.modules.get(name)
    # Lazy modules import something for any attribute that is asked for in the usual way.
    file = vars(module).get("__file__") if isinstance(module, types.ModuleType) else None
    if not isinstance(file, str) or name.partition(".")[0] in _NEVER_LOCAL or not is_local_file(file):
        return None
    return Path(file).absolute() if Path(file).is_file() else None


def local_files() -> dict[str, Path]:
    return {name: file for name in list(sys.modules) if (file := local_file(name))}


def script() -> str | None:
    """The path of the script that is running. A notebook has none."""
    file = getattr(sys.modules["__main__"], "__file__", None)
    return os.path.realpath(file) if file else None


def statements(file: Path) -> list[ast.stmt]:
    try:
        return ast.parse(file.read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return []


def changed_settings(module: str) -> list[str]:
    """The variables to which a module of the user's gives one literal, and that now have another value.

    A script may have set them, as by `config.EPOCHS = 50`, which a new import would lose.
    """
    if not (file := local_file(module)):
        return []
    body, now, changed = statements(file), vars(sys.modules[module]), []
    # Not within functions and classes, whose bodies may never run.
    run = [it for it in body if not isinstance(it, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))]
    stores = Counter(name for statement in run for name in _assigned(statement))
    for statement in body:
        if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
            # Neither is every value a literal, nor can every one be compared with it.
            with contextlib.suppress(Exception):
                written = ast.literal_eval(statement.value)
                is_simple = isinstance(statement, ast.AnnAssign) or isinstance(statement.targets[0], ast.Name)
                names = [name for name in _assigned(statement) if is_simple and stores[name] == 1 and name[0] != "_"]
                # An empty one is more likely a cache or a registry.
                changed += [name for name in names if written not in ([], {}) and now[name] != written]
    return [f"{module}.{name}" for name in changed]


def _assigned(statement: ast.stmt) -> list[str]:
    return [it.id for it in ast.walk(statement) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)]
