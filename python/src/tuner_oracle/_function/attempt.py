"""One attempt at an execution, in a fork of the server."""

from __future__ import annotations

import atexit
import contextlib
import importlib
import os
import pickle
import random
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path

from .._environment import execution, params, variable
from .._labels import originals
from .._report import report, result_metrics


class CannotLoad(Exception):
    """This node lacks something that the function needs, so no trial is to blame."""


def keep_from_forks() -> None:
    """No fork may finalize the server's objects, which for PyTorch would also take longer than the fork."""
    for finalizer in list(weakref.finalize._registry):  # type: ignore[attr-defined]
        finalizer.atexit = False


def begin() -> None:
    """Drops the server's exit handlers, but for those that also serve what the attempt will make."""
    atexit._clear()
    weakref.finalize._registered_with_atexit = False  # type: ignore[attr-defined]
    for module, handler in [("logging", "shutdown"), ("multiprocessing.util", "_exit_function")]:
        if module in sys.modules:
            atexit.register(getattr(sys.modules[module], handler))


def load(file: Path, imports: Iterable[str]) -> Callable[[], object]:
    """Unpickling happens here and not in the server, since it can start threads or open a GPU."""
    for name in imports:
        # An import within the function may be optional. If the pickle needs it, that fails again.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    try:
        with file.open("rb") as stream:
            stream.readline()
            function, choices = pickle.load(stream)
    except Exception as error:
        traceback.print_exc()
        raise CannotLoad(f"the function cannot be loaded here: {type(error).__name__}: {error}") from None
    return lambda: function(originals(params(), choices))


def run(train: Callable[[], object]) -> int:
    """Gives the exit status."""
    _seed(execution().seed)
    try:
        if metrics := result_metrics(train(), variable("OBJECTIVE", str) or ""):
            report(metrics)
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_globals is globals():
            trace = trace.tb_next
        traceback.print_exception(type(error), error, trace)
        return 1
    return 0


def _seed(seed: int) -> None:
    """Every fork would otherwise draw the same numbers."""
    random.seed(seed)
    if "numpy" in sys.modules:
        importlib.import_module("numpy.random").seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def end(status: int) -> None:
    """Exits as Python would, but without taking each module apart, which is slow with large libraries."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)
