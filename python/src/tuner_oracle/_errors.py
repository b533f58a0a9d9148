"""What can go wrong between this package and an oracle."""

from __future__ import annotations


class TunerError(Exception):
    """A request was refused, or could not be made. `code` is gRPC's name for the cause, such as `invalid_argument`."""

    def __init__(self, message: str, code: str = "unknown") -> None:
        super().__init__(message)
        self.code = code


class NotFound(TunerError, LookupError):
    """There is no such study, trial or model."""


class StudyFailed(TunerError):
    """A study has halted, or has finished without a completed trial."""


def error_of(message: str, code: str) -> TunerError:
    return (NotFound if code == "not_found" else TunerError)(message, code)
