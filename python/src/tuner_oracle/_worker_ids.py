"""Worker ids for asking and telling. One holds one lease, and names its process, so that a dead one is known."""

from __future__ import annotations

import collections
import itertools
import os
import socket
import uuid
from pathlib import Path

_free: collections.deque[str] = collections.deque()
_numbers = itertools.count(1)
# A restarted container may have the same process id.
_RUN = uuid.uuid4().hex[:8]


def _place() -> str:
    """Within which a process id means one process."""
    namespace = Path("/proc/self/ns/pid")
    return f"python:{socket.gethostname()[:64]}:{namespace.stat().st_ino if namespace.exists() else 0}:"


def take() -> str:
    own = f"{_place()}{os.getpid()}:"
    while True:
        try:
            # Those of a fork's parent are not its own.
            if (free := _free.popleft()).startswith(own):
                return free
        except IndexError:
            return f"{own}{_RUN}:{next(_numbers)}"


def give_back(worker: str) -> None:
    _free.append(worker)


def is_dead(worker: str) -> bool:
    """Whether an id is that of a process on this machine which has ended."""
    pid, _, rest = worker.removeprefix(_place()).partition(":")
    # On Windows, signal 0 is Ctrl-C.
    if os.name != "posix" or not worker.startswith(_place()) or not pid.isdecimal():
        return False
    if int(pid) == os.getpid():
        return not rest.startswith(_RUN)
    try:
        os.kill(int(pid), 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, ProcessLookupError)
    return False
