"""A slot's fork server: it imports what the function needs once, and forks a process for each attempt.

The worker's end of the protocol is in `tuner-worker/src/process/fork_server.rs`.
"""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import socket
import sys
import tempfile
import traceback
import types
import warnings
from pathlib import Path
from typing import IO, Any, NoReturn

from . import attempt, modules
from .preload import preload

VARIABLE = "TUNER_FUNCTION"
"""Names the function's file, unless that has come with the code."""

# Where `tuner create` puts it, at the top of the code.
_FILE = ".tuner-function"


class Server:
    def __init__(self, file: Path, skipped: list[str]) -> None:
        self._file, self._skipped = file, skipped
        self._folder = Path.cwd()
        self._has_request = self._was_signalled = False
        # What the function reads from stdin must not be the worker's requests.
        self._socket = socket.socket(fileno=os.dup(0))
        with Path(os.devnull).open() as nothing:
            os.dup2(nothing.fileno(), 0)
        self._imports: list[str] = []

    def serve(self) -> None:
        problem = self._prepare()
        # Signals to the group are meant for the fork. And a module that ignores SIGCHLD would take its status away.
        names = ("SIGTERM", "SIGINT", "SIGHUP", "SIGUSR1", "SIGUSR2")
        own: dict[int, Any] = {
            signal.SIGCHLD: signal.SIG_DFL,
            **{signal.Signals[name]: self._note_signal for name in names},
        }
        self._usual_handlers = {number: signal.signal(number, handler) for number, handler in own.items()}
        # Waiting comes before reading, so that `_note_signal` always knows of a request.
        while select.select([self._socket], [], []):
            self._has_request = True
            with self._socket.makefile("rb") as requests:
                if not (line := requests.readline()):
                    return
            ending, imported = ({"Unstarted": problem}, []) if problem else self._fork(json.loads(line))
            answer = json.dumps([ending, self._was_signalled, os.getpid()])
            self._has_request = self._was_signalled = False
            self._socket.sendall(f"{answer}\n".encode())
            self._preload(imported)

    def _prepare(self) -> str | None:
        """Gives the reason if no attempt can start."""
        try:
            with self._file.open("rb") as stream:
                header = json.loads(stream.readline())
        except (OSError, ValueError):
            return "its function is not here. It trains only while `tune` runs, unless that had `oracle=` or `code=`"
        sys.path[:0] = [str(self._file.parent / entry) for entry in header["path"]]
        sys.argv = header["argv"]
        sys.modules["__main__"] = types.ModuleType("__main__")
        if header["script"]:
            sys.modules["__main__"].__file__ = str(self._file.parent / header["script"])
        self._imports = header["imports"]
        self._preload(self._imports)
        return None

    def _preload(self, names: list[str]) -> None:
        if unfit := preload(name for name in names if name not in self._skipped):
            print(
                f"tuner: importing `{unfit}` opens a GPU or a file, or starts threads, so each execution imports it",
                flush=True,
            )
            os.dup2(self._socket.fileno(), 0)
            os.chdir(self._folder)
            os.execv(sys.executable, [sys.executable, "-m", __package__, *self._skipped, unfit])
        attempt.keep_from_forks()
        # A fork's collector would otherwise touch, and so copy, every page.
        gc.freeze()

    def _note_signal(self, number: int, frame: object) -> None:
        """Without a request, the signal has come too late for the last fork."""
        is_wanted = self._has_request or bool(select.select([self._socket], [], [], 0)[0])
        self._was_signalled |= is_wanted and number in (signal.SIGTERM, signal.SIGINT)

    def _fork(self, variables: dict[str, str | None]) -> tuple[dict[str, Any], list[str]]:
        """How the attempt ended, and the modules that it had to import."""
        with tempfile.TemporaryFile("w+") as notes:
            sys.stdout.flush()
            with warnings.catch_warnings():
                # It is about threads, which `preload` has looked at.
                warnings.simplefilter("ignore", DeprecationWarning)
                pid = os.fork()
            if pid == 0:
                self._run_attempt(variables, notes)
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            notes.seek(0)
            noted = json.loads(notes.readline() or "{}")
        ending = {"Signal": -code} if code < 0 else {"Code": code}
        return noted.get("ending", ending), noted.get("imported", [])

    def _run_attempt(self, variables: dict[str, str | None], notes: IO[str]) -> NoReturn:
        status, pid, known = 1, os.getpid(), set(sys.modules)
        try:
            self._socket.close()
            attempt.begin()
            for number, handler in self._usual_handlers.items():
                signal.signal(number, signal.SIG_DFL if handler is None else handler)
            if self._was_signalled:
                signal.raise_signal(signal.SIGTERM)
            os.chdir(variables.get("PWD") or self._folder)
            for name in variables:
                os.environ.pop(name, None)
            os.environ.update({name: value for name, value in variables.items() if value is not None})
            try:
                status = attempt.run(attempt.load(self._file, self._imports))
                noted: dict[str, Any] = {"imported": _parts_of_libraries(known)}
            except attempt.CannotLoad as error:
                noted = {"ending": {"Unstarted": str(error)}}
            # A process that the function has forked may come this way too.
            if os.getpid() == pid:
                print(json.dumps(noted), file=notes, flush=True)
            attempt.end(status)
        except BaseException:
            traceback.print_exc()
        os._exit(1)


def _parts_of_libraries(known: set[str]) -> list[str]:
    """Large libraries import much of themselves only when it is first used, as PyTorch does for an optimizer."""
    new = [name for name in list(sys.modules) if name not in known and name.partition(".")[0] in known]
    return [name for name in new if not modules.local_file(name)]


def main() -> None:
    """The arguments name the modules that must not be imported ahead."""
    sent = (folder / _FILE for folder in [Path.cwd(), *Path.cwd().parents])
    file = os.environ.get(VARIABLE) or next(filter(Path.exists, sent), _FILE)
    Server(Path(file), sys.argv[1:]).serve()
