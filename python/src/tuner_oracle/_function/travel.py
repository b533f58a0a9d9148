"""Laying out the folder that carries a function to other machines."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from . import modules
from .payload import Payload, source_of


def pack(payload: Payload, train: dict[str, Any], scratch: Path) -> Path:
    """Points `train` at the code that is to travel, and gives the function's file, which `tuner create` adds to it."""
    script = modules.script()
    if "code" in train:
        top = Path(train["code"]["path"])
        train.setdefault("workdir", str(Path.cwd() if Path.cwd().is_relative_to(top) else top))
        inside = [real for entry in sys.path if (real := Path(entry).resolve()).is_relative_to(top)]
        path, script = [os.path.relpath(entry, top) for entry in inside], script and os.path.relpath(script, top)
    elif "workdir" in train:
        raise TypeError("on a cluster, `workdir` names a folder within `code`; give that too")
    else:
        (top := scratch / "code").mkdir()
        _link_modules(payload, top)
        train["code"] = train["workdir"] = str(top)
        path, script = ["."], script and Path(script).name
    with (scratch / "function").open("wb") as file:
        payload.write(file, path, script)
    return scratch / "function"


def _link_modules(payload: Payload, folder: Path) -> None:
    """Links to the user's own modules that are imported here or in the function. A package goes as a whole."""
    named = {name: file for name in payload.imports if (file := source_of(name))}
    for name, file in {**modules.local_files(), **named}.items():
        parts = name.split(".") if name in sys.modules else name.split(".")[:1]
        source = file.parent if file.name == "__init__.py" else file
        inside = Path(*parts[:-1], source.name)
        # The outermost package with an `__init__.py` holds all that is within it.
        while len(inside.parts) > 1 and (source.parent / "__init__.py").exists():
            source, inside = source.parent, inside.parent
        link = folder / inside
        if not link.exists() and link.parent.resolve().is_relative_to(folder.resolve()):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(source)
