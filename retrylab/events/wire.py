"""An event in each of the shapes that Google's platforms send."""

import base64
import json
from datetime import UTC, datetime
from typing import Any

from .event import DATABASE, PROJECT, SUBSCRIPTION, Event

Json = dict[str, Any]


def timestamp(time: datetime | None) -> str:
    assert time is not None
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def push_body(event: Event) -> Json:
    published = timestamp(event.time)
    message = _message(event) | {
        "messageId": event.id,
        "message_id": event.id,
        "publishTime": published,
        "publish_time": published,
    }
    counted = {"deliveryAttempt": event.delivery_attempt} if event.delivery_attempt else {}
    return {"message": message, "subscription": SUBSCRIPTION} | counted


def cloud_event(event: Event) -> tuple[Json, Json | bytes]:
    """The attributes and the data."""
    attributes = {
        "specversion": "1.0",
        "id": event.id,
        "source": event.source,
        "type": event.type,
        "time": timestamp(event.time),
    }
    if not event.document:
        return attributes | {"datacontenttype": "application/json"}, push_body(event)

    from google.events.cloud.firestore import DocumentEventData

    change = DocumentEventData.from_json(json.dumps({"value": _document(event)}))
    return attributes | {
        "datacontenttype": "application/protobuf",
        "subject": f"documents/{event.document}",
        "document": event.document,
        "project": PROJECT,
        "database": "(default)",
        "namespace": "(default)",
        "location": "nam5",
    }, DocumentEventData.serialize(change)


def background(event: Event) -> tuple[Json, Json]:
    """The data and the context of a first-generation function."""
    context: Json = {"eventId": event.id, "timestamp": timestamp(event.time)}
    if event.document:
        document = _document(event)
        kind = "providers/cloud.firestore/eventTypes/document.create"
        data = {"oldValue": {}, "updateMask": {}, "value": document}
        return data, context | {"eventType": kind, "resource": document["name"]}
    kind = "type.googleapis.com/google.pubsub.v1.PubsubMessage"
    service, _, name = event.source.removeprefix("//").partition("/")
    resource = {"service": service, "name": name, "type": kind}
    context |= {"eventType": "google.pubsub.topic.publish", "resource": resource}
    return {"@type": kind} | _message(event), context


def _message(event: Event) -> Json:
    data = b"" if event.data is None else event.data
    if not isinstance(data, bytes):
        data = (data if isinstance(data, str) else json.dumps(data)).encode()
    return {"data": base64.b64encode(data).decode(), "attributes": event.attributes}


def _document(event: Event) -> Json:
    return {
        "name": f"{DATABASE}/documents/{event.document}",
        "fields": {name: _value(value) for name, value in (event.data or {}).items()},
        "createTime": timestamp(event.time),
        "updateTime": timestamp(event.time),
    }


def _value(value: object) -> Json:
    match value:
        case None:
            return {"nullValue": None}
        case bool():
            return {"booleanValue": value}
        case int():
            return {"integerValue": str(value)}
        case float():
            return {"doubleValue": value}
        case str():
            return {"stringValue": value}
        case bytes():
            return {"bytesValue": base64.b64encode(value).decode()}
        case datetime():
            return {"timestampValue": timestamp(value)}
        case list() | tuple():
            return {"arrayValue": {"values": [_value(item) for item in value]}}
        case dict():
            return {"mapValue": {"fields": {name: _value(item) for name, item in value.items()}}}
    raise TypeError(f"A Firestore document cannot hold a {type(value).__name__}.")
