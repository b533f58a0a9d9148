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
        threads = _threads()
        # The fork meets the same error, where it counts.
        with contextlib.suppress(Exception, SystemExit):
            importlib.import_module(name)
        # A fork cannot use its parent's CUDA context, and hangs on a pool of threads that has been used. Libraries
        # make their idle pools safe for it, so only the user's own code is suspected of that.
        if _has_opened_gpu() or (modules.local_file(name) and _threads() > threads):
            return name
    return None


def _threads() -> int:
    return len(list(Path("/proc/self/task").iterdir()))


def _has_opened_gpu() -> bool:
    return any(os.path.realpath(file).startswith(GPU_FILES) for file in Path("/proc/self/fd").iterdir())
