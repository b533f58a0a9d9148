"""An execution that this process trains itself."""

from __future__ import annotations

import contextlib
import json
import operator
import threading
import traceback
import weakref
from collections.abc import Mapping
from types import TracebackType
from typing import Any, SupportsFloat, SupportsIndex

from . import _wire, _worker_ids
from ._connection import Connection, Message
from ._errors import TunerError
from ._labels import label
from ._report import numbers, result_metrics

# A result is worth waiting for an oracle that is being restarted.
_PATIENCE_SECONDS = 600.0


class Assignment:
    """A leased execution, from `Study.ask`. A thread keeps the lease alive until it ends or this object is dropped.

    As a context manager it fails on an exception, and is handed back on Ctrl-C or if nothing was told.
    """

    def __init__(
        self, connection: Connection, worker: str, message: Message, params: dict[str, Any], objective: str
    ) -> None:
        self.trial: int = message["trial"]["number"]
        self.execution: int = message["execution"]["number"]
        self.seed: int = message["execution"]["seed"]
        self.params = params
        self.should_stop = False
        """Whether further steps would not count. Call `tell` then."""
        self._connection, self._worker, self._lease, self._objective = connection, worker, message["lease"], objective
        self._ended = threading.Event()
        weakref.finalize(self, self._ended.set)
        arguments = (weakref.ref(self), self._ended, message["heartbeatSeconds"])
        threading.Thread(target=_keep_alive, args=arguments, name="tuner-heartbeat", daemon=True).start()

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    def report(
        self, metrics: Mapping[str, SupportsFloat] | None = None, /, *, step: SupportsIndex, **named: SupportsFloat
    ) -> None:
        """Stores the metrics of a finished step, and brings `should_stop` up to date."""
        values = _wire.encode_metrics(numbers({**(metrics or {}), **named}))
        self._renew("ReportStep", step=operator.index(step), metrics=values)

    def tell(
        self,
        result: SupportsFloat | Mapping[str, SupportsFloat] | None = None,
        *,
        attributes: Mapping[str, Any] | None = None,
    ) -> None:
        """Ends it with its score or its final metrics. Without them, the reported steps give the score."""
        self.end({"metrics": _wire.encode_metrics(result_metrics(result, self._objective))}, attributes)

    def prune(self, *, attributes: Mapping[str, Any] | None = None) -> None:
        """Ends its trial early, as not worth finishing."""
        self.end({"pruned": True}, attributes)

    def fail(self, message: str, *, attributes: Mapping[str, Any] | None = None) -> None:
        """Ends it as a crash. It is handed out again, up to the study's `max_retries`."""
        self.end({"failure": {"message": message}}, attributes)

    def release(self) -> None:
        """Hands it back untrained, if it has not ended. That spends no retry."""
        if not self.has_ended:
            self._finish("EndTrial")

    def end(self, report: Message, attributes: Mapping[str, Any] | None = None) -> None:
        """Ends it with any fields of a ReportExecutionRequest."""
        self._finish("ReportExecution", **report, attributes=encode_attributes(attributes or {}), leaving=True)

    def __enter__(self) -> Assignment:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, Exception) and not self.has_ended:
            self.fail("".join(traceback.format_exception(type(error), error, trace)))
        self.release()

    def __repr__(self) -> str:
        return f"Assignment(trial={self.trial}, execution={self.execution}, params={self.params})"

    def _renew(self, method: str, **fields: Any) -> None:
        answer = self._call(method, **fields)
        self.should_stop |= answer.get("decision") != "DECISION_CONTINUE"

    def _finish(self, method: str, **fields: Any) -> None:
        self._call(method, **fields)
        self._ended.set()
        _worker_ids.give_back(self._worker)

    def _call(self, method: str, **fields: Any) -> Message:
        if self.has_ended:
            raise TunerError(f"this attempt at trial {self.trial} has ended", "aborted")
        try:
            return self._connection.call(method, {"lease": self._lease, **fields}, patience=_PATIENCE_SECONDS)
        except TunerError as error:
            if error.code in ("aborted", "not_found"):
                self.should_stop = True
                self._ended.set()
            raise


def encode_attributes(attributes: Mapping[str, Any]) -> Message:
    return {str(name): json.dumps(label(value)) for name, value in attributes.items()}


def _keep_alive(reference: weakref.ref[Assignment], ended: threading.Event, seconds: float) -> None:
    while not ended.wait(seconds) and (assignment := reference()):
        # The next call of the assignment's own meets the same error, and can raise it.
        with contextlib.suppress(TunerError):
            assignment._renew("Heartbeat")
        del assignment
