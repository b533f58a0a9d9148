"""Telling the user's own modules from installed ones."""

from __future__ import annotations

import functools
import os
import site
import sys
import sysconfig
import types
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
