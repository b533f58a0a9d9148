"""The user's own modules, as opposed to installed ones."""

from __future__ import annotations

import argparse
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


def changed_settings() -> dict[tuple[str, str], object]:
    """What a script has changed in the user's modules, as by `config.EPOCHS = 50`, and a new import would lose.

    A variable counts if its module gives it a literal and nothing else. Any other may rightly differ between machines.
    """
    changed = {}
    for module, file in local_files().items():
        body, now = statements(file), vars(sys.modules[module])
        # Not within functions and classes, whose bodies may never run.
        run = [it for it in body if not isinstance(it, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))]
        uses = Counter(
            node.id
            for it in run
            for node in ast.walk(it)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        )
        for statement in body:
            if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
                target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
                name = target.id if isinstance(target, ast.Name) else ""
                with contextlib.suppress(ValueError, TypeError):
                    written = ast.literal_eval(statement.value)
                    if uses[name] == 1 and name in now and _is_plain(now[name]) and now[name] != written:
                        changed[module, name] = now[name]
    return changed


def _is_plain(value: object, depth: int = 8) -> bool:
    if isinstance(value, (argparse.Namespace, types.SimpleNamespace, dict)):
        value = list((value if isinstance(value, dict) else vars(value)).items())
    if isinstance(value, (list, tuple, set)):
        return depth > 0 and all(_is_plain(item, depth - 1) for item in value)
    return value is None or isinstance(value, (int, float, str, os.PathLike))
