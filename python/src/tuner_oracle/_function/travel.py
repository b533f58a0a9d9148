"""Laying out the folder that carries a function to other machines."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import modules
from .payload import Payload, source_of
from .server import FILE


@contextlib.contextmanager
def packed(payload: Payload, train: dict[str, Any]) -> Iterator[None]:
    """Points `train` at a folder of code that has the function, for as long as this lasts."""
    with contextlib.ExitStack() as stack:
        if "code" in train:
            folder = Path(train["code"]["path"])
            if not folder.is_dir():
                raise NotADirectoryError(f"expected a folder as `code`, and {folder} is none")
            workdir = Path(
                train.setdefault("workdir", str(Path.cwd() if Path.cwd().is_relative_to(folder) else folder))
            )
            inside = [real for entry in sys.path if (real := Path(entry).resolve()).is_relative_to(folder)]
            path = [os.path.relpath(entry, workdir) for entry in inside]
        else:
            workdir, path = Path(stack.enter_context(tempfile.TemporaryDirectory())), ["."]
            _link_modules(payload, workdir)
            train["code"] = train["workdir"] = str(workdir)
        stack.callback((workdir / FILE).unlink, missing_ok=True)
        with (workdir / FILE).open("wb") as file:
            payload.write(file, path)
        yield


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
