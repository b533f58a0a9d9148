"""Running the programs that come with the wheel."""

from __future__ import annotations

import collections
import concurrent.futures
import os
import shutil
import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path

from ._errors import TunerError

# The worker's own deadline for handing its work back, and some more.
_STOP_SECONDS = 30.0
# The programs take every option from a variable too. Those that this package does not set must not apply by accident.
_INHERITED = ("TUNER_DEVICES", "TUNER_SLOT")


def find(name: str) -> str:
    """The program that was installed with this package, even if its environment is not active, or else one on PATH."""
    # Imported here, since it is slow, and a training script never needs it.
    from importlib import metadata

    packages = metadata.distributions(name="tuner-oracle")
    installed = (str(file.locate()) for package in packages for file in package.files or [] if file.name == name)
    if found := shutil.which(next(installed, name)):
        return os.path.normpath(found)
    raise TunerError(
        f"`{name}` is missing, so this installation is only a client. The programs need Linux. There, install the "
        "wheel, or install from source with Rust and a C compiler; `pip install -v` shows why a build has failed",
        "failed_precondition",
    )


def _environment(more: Mapping[str, str]) -> dict[str, str]:
    own = {name: value for name, value in os.environ.items() if not name.startswith("TUNER_") or name in _INHERITED}
    return {**own, **more}


def run(name: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    words = [find(name), *map(str, arguments)]
    return subprocess.run(words, env=_environment({}), capture_output=True, encoding="utf-8", errors="replace")


class Owned:
    """A program in the background, which the kernel kills if this process ends, in whatever way."""

    def __init__(self, name: str, *arguments: str | Path, env: Mapping[str, str] | None = None) -> None:
        words = [find(name), *map(str, arguments), f"--owned-by={os.getpid()}"]
        self._name, self._pid = name, os.getpid()
        self._last_lines: collections.deque[str] = collections.deque(maxlen=10)
        started: concurrent.futures.Future[subprocess.Popen[bytes]] = concurrent.futures.Future()

        # To the kernel, a program's parent is the thread that started it. This one lives as long as the program.
        def follow() -> None:
            try:
                process = subprocess.Popen(
                    words,
                    env=_environment(env or {}),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    # Ctrl-C is for Python, which then ends its programs in order.
                    start_new_session=True,
                )
            except OSError as error:
                started.set_exception(TunerError(f"cannot start `{name}`: {error}"))
                return
            started.set_result(process)
            with process:
                self._last_lines.extend(line.decode(errors="replace") for line in process.stdout or [])

        self._thread = threading.Thread(target=follow, name=name, daemon=True)
        self._thread.start()
        self._process = started.result()

    def is_running(self) -> bool:
        return self._thread.is_alive()

    def failure(self) -> TunerError:
        """For a program that has ended too soon."""
        output = "".join(self._last_lines).rstrip()
        return TunerError(f"`{self._name}` ended with status {self._process.returncode}:\n{output}")

    def stop(self, more_seconds: float = 0.0) -> None:
        if self._pid != os.getpid():
            return
        try:
            self._process.terminate()
            self._thread.join(_STOP_SECONDS + more_seconds)
        finally:
            self._process.kill()
            self._thread.join(_STOP_SECONDS)
