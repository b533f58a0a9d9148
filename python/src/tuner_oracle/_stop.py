"""Turning the worker's SIGTERM into a request, so that a script can still report its final metrics."""

from __future__ import annotations

import atexit
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType

from ._environment import metrics_file

listeners: list[Callable[[], None]] = []
"""Called from the signal handler."""

_is_listening = False
_is_requested = False


def should_stop() -> bool:
    """Whether the worker has asked this process to end, after which it has `train.grace` to do so.

    SIGTERM ends the process at once until this is first called, from the main thread.
    """
    if not _is_listening and metrics_file() and threading.current_thread() is threading.main_thread():
        _listen()
    return _is_requested


def _listen() -> None:
    global _is_listening
    _is_listening = True
    previous, pid = signal.getsignal(signal.SIGTERM), os.getpid()

    def handle(number: int, frame: FrameType | None) -> None:
        global _is_requested
        if os.getpid() != pid:
            # A forked data loader inherits this handler, and its pool ends it with SIGTERM.
            _die()
        _is_requested = True
        for listener in listeners:
            listener()
        if callable(previous):
            previous(number, frame)

    signal.signal(signal.SIGTERM, handle)
    atexit.register(_at_exit)


def _at_exit() -> None:
    # The signal may not have been the worker's. Status 0 would then pass half a training off as a whole one.
    if _is_requested:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
        _die()


def _die() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.raise_signal(signal.SIGTERM)
