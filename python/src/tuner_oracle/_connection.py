"""The oracle's RPCs, as JSON over HTTP."""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import socket as sockets
import ssl
import threading
import time
from collections.abc import Callable, Generator
from typing import Any

from ._endpoint import Endpoint
from ._errors import TunerError, error_of

Message = dict[str, Any]

# Above the longest wait for work that a call may ask for.
_ANSWER_SECONDS = 90.0
_PATIENCE_SECONDS = 30.0
_LONGEST_PAUSE = 1.0
# While an oracle with standbys does not answer, how often they are asked whether one has taken over.
_LOOK_SECONDS = 2.0


class Connection:
    """Makes calls from any thread, and repeats them while the oracle is away. `locate` is asked for each new socket."""

    def __init__(self, locate: Callable[[], Endpoint]) -> None:
        self.locate = locate
        self._idle: list[tuple[http.client.HTTPConnection, Endpoint]] = []
        self._pid = os.getpid()
        # An oracle that has never answered is more likely misspelt than away.
        self._has_answered = False
        self._was_let_in = False

    def call(self, method: str, request: Message, *, patience: float = _PATIENCE_SECONDS) -> Message:
        deadline, pause = time.monotonic() + patience, 0.02
        while True:
            try:
                with self._post(method, request) as response:
                    answer = _checked(response.read())
                    self._was_let_in = True
                    return answer
            except TunerError as error:
                # A token that has worked may have been replaced, and its file may be about to follow.
                may_pass = {"unavailable": self._has_answered, "unauthenticated": self._was_let_in}
                if not may_pass.get(error.code) or time.monotonic() >= deadline:
                    raise
            # The other sockets have the same oracle and the same token.
            self.close()
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def stream(self, method: str, request: Message) -> Generator[Message, None, None]:
        with self._post(method, request, is_stream=True) as response:
            yield from map(_checked, response)

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for socket, _ in idle:
            socket.close()

    def __del__(self) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("a connection to an oracle cannot be pickled; connect again where it is needed")

    @contextlib.contextmanager
    def _post(
        self, method: str, request: Message, is_stream: bool = False
    ) -> Generator[http.client.HTTPResponse, None, None]:
        body = json.dumps(request, allow_nan=False).encode()
        socket, endpoint = self._take(is_stream)
        headers = {"content-type": "application/json"}
        if endpoint.token:
            headers["authorization"] = f"Bearer {endpoint.token}"
        try:
            socket.request("POST", f"/tuner.v1.Oracle/{method}", body, headers)
            if is_stream and socket.sock:
                socket.sock.settimeout(None)
            with _cut_off_if_replaced(socket.sock, endpoint):
                response = socket.getresponse()
                if "json" not in response.headers.get("content-type", ""):
                    problem = f"{endpoint.url} answered {response.status} {response.reason}, and not with JSON"
                    code = "unavailable" if response.status in (502, 503, 504) else "unimplemented"
                    raise TunerError(f"{problem}; is it an oracle that is newer than 0.1.0?", code)
                self._has_answered = True
                yield response
        except (OSError, http.client.HTTPException) as error:
            socket.close()
            self.close()
            code = "unauthenticated" if isinstance(error, ssl.SSLCertVerificationError) else "unavailable"
            raise TunerError(f"cannot reach the oracle at {endpoint.url}: {error}", code) from None
        except BaseException:
            socket.close()
            raise
        if is_stream:
            socket.close()
        else:
            self._idle.append((socket, endpoint))

    def _take(self, is_new: bool) -> tuple[http.client.HTTPConnection, Endpoint]:
        if self._pid != os.getpid():
            # A fork must not read its parent's answers.
            self._idle, self._pid = [], os.getpid()
        with contextlib.suppress(IndexError):
            if not is_new:
                return self._idle.pop()
        endpoint = self.locate()
        return endpoint.dial(_ANSWER_SECONDS), endpoint


@contextlib.contextmanager
def _cut_off_if_replaced(socket: sockets.socket, endpoint: Endpoint) -> Generator[None, None, None]:
    """A frozen leader keeps its sockets open, and would hold a call up long after a standby has taken over."""
    done = threading.Event()

    def look() -> None:
        while not done.wait(_LOOK_SECONDS):
            if any(other.leads() for other in endpoint.others) and not done.is_set():
                with contextlib.suppress(OSError):
                    socket.shutdown(sockets.SHUT_RDWR)

    if endpoint.others:
        threading.Thread(target=look, name="tuner-standbys", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _checked(line: bytes) -> Message:
    try:
        message: Message = json.loads(line)
    except ValueError:
        raise TunerError("the oracle's answer was cut short", "unavailable") from None
    if error := message.get("error"):
        raise error_of(error["message"], error["code"])
    return message
