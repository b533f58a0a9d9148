"""Values as proto3's JSON has them."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from ._connection import Message


def decode_value(message: Message) -> Any:
    [(kind, value)] = message.items()
    if kind == "intValue":
        return int(value)
    return json.loads(value) if kind == "jsonValue" else value


def encode_value(value: Any) -> Message:
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    if isinstance(value, float):
        return {"floatValue": value}
    return {"stringValue": value} if isinstance(value, str) else {"jsonValue": json.dumps(value)}


def encode_params(params: Mapping[str, Any]) -> Message:
    return {name: encode_value(value) for name, value in params.items()}


def decode_metrics(message: Message) -> dict[str, float]:
    # One that is not finite comes as text.
    return {name: float(message[name]) for name in sorted(message)}


def encode_metrics(metrics: Mapping[str, float]) -> Message:
    return {name: value if math.isfinite(value) else json.dumps(value) for name, value in metrics.items()}


def state(name: str) -> str:
    """`completed` for `TRIAL_STATE_COMPLETED`."""
    return name.rpartition("_")[2].lower()


def optional_int(text: str | int | None) -> int | None:
    return None if text is None else int(text)
