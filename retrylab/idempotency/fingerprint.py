"""A digest of an event's data that is the same in every delivery, and in every process."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from typing import Any


def fingerprint(payload: Any) -> str:
    # Around a Pub/Sub message's data, the attempt count changes; in a dead letter, the id does too.
    match payload:
        case {"message": {"messageId": _} as message} | (
            {"messageId": _, "publishTime": _} as message
        ):
            payload = message.get("data")
        case {"@type": _, "data": data}:
            payload = data
        case object(message=object(message_id=_, data=data)):
            payload = data
    return hashlib.sha256(_encode(payload).encode()).hexdigest()[:32]


def _encode(value: Any) -> str:
    try:
        return _encoder.encode(value)
    except TypeError:  # keys that JSON cannot sort or hold
        if isinstance(value, Mapping):
            return _encode(sorted([_encode(key), _encode(item)] for key, item in value.items()))
        if isinstance(value, list | tuple):
            return _encode([_encode(item) for item in value])
        raise


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(map(_encode, value))
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "to_dict"):  # a Firestore snapshot
        return value.to_dict()
    if isinstance(getattr(value, "path", None), str):  # a reference to a Firestore document
        return value.path
    # An object known only by its address, such as a connection, is not data.
    return type(value).__name__ if " at 0x" in repr(value) else repr(value)


_encoder = json.JSONEncoder(sort_keys=True, default=_plain)
