"""Importing modules ahead of the forks, as far as that is safe."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from . import modules

GPU_FILES = "/dev/nvidia"


def preload(names: Iterable[str]) -> str | None:
    """Imports the modules, up to the first that makes this process unfit for forking, whose name it gives."""
    for name in names:
        if name in sys.modules:
            continue
        before = _shared_state()
        # The fork meets the same error, where it counts.
        with contextlib.suppress(Exception, SystemExit):
            importlib.import_module(name)
        # A fork cannot use its parent's CUDA context. It also hangs on a pool of threads that has been used, and shares
        # its place in an open file. Libraries take care of that, so only the user's own code is suspected of it.
        has_gpu = any(file.startswith(GPU_FILES) for file in _open_files())
        if has_gpu or (modules.local_file(name) and _shared_state() - before):
            return name
    return None


def _open_files() -> list[str]:
    return [os.path.realpath(file) for file in Path("/proc/self/fd").iterdir()]


def _shared_state() -> set[Path]:
    """The threads and the open files of this process."""
    return {*Path("/proc/self/task").iterdir(), *filter(Path.is_file, map(Path, _open_files()))}
