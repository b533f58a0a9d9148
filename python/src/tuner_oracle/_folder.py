"""Finding the oracle that runs in a folder, or starting one."""

from __future__ import annotations

import atexit
import threading
import time
from pathlib import Path

from ._endpoint import Endpoint
from ._errors import TunerError
from ._programs import Owned, find

# An upgrade of a large database takes this long at most.
_START_SECONDS = 600.0
# Before it ends, the oracle waits for a study's `on_end`, whose time limit this is.
_ON_END_SECONDS = 300.0

_own: dict[Path, Owned] = {}
_lock = threading.RLock()


def locate(folder: Path) -> Endpoint:
    """An oracle that this starts runs until `stop`, or until this process ends."""
    with _lock:
        if found := _running(folder):
            return found
        # Its folder may have been deleted under it.
        stop(folder)
        oracle = _own[folder] = Owned("oracle-server", "--dir", folder, "--listen", "127.0.0.1:0", "--allow-commands")
        deadline = time.monotonic() + _START_SECONDS
        while not (found := _running(folder)):
            if not oracle.is_running():
                raise oracle.failure()
            if time.monotonic() > deadline:
                raise TunerError(f"the oracle in {folder} has not started in {_START_SECONDS:.0f} s")
            time.sleep(0.005)
        return found


def stop(folder: Path) -> None:
    """Ends the folder's oracle, if this process has started it."""
    with _lock:
        if oracle := _own.pop(folder, None):
            oracle.stop(_ON_END_SECONDS)


@atexit.register
def _stop_all() -> None:
    for oracle in list(_own.values()):
        oracle.stop(_ON_END_SECONDS)


def _running(folder: Path) -> Endpoint | None:
    """An oracle holds `oracle.lock`, and writes its address there once the files beside it are ready."""
    try:
        import fcntl
    except ImportError:
        # No program runs on such a system, which this says.
        find("oracle-server")
        raise
    try:
        with (folder / "oracle.lock").open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return None
            except BlockingIOError:
                address = lock.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not address.endswith("\n"):
        return None
    url = address.strip() if "://" in address else f"http://{address.strip()}"
    token = _read(folder / "oracle.token")
    return Endpoint(url, token.decode() if token else None, certificate=_read(folder / "oracle.der"))


def _read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None
