"""Turn a count, or a user's events, into messages that are ready to be delivered."""

import pickle
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from ..core.checks import instance, whole_number
from ..core.rule import Plan
from ..virtual.clock import EPOCH
from .event import Event
from .handlers import Adapter

MOST_EVENTS = 5_000_000
_ATOMS = (str, int, float, bool, bytes, type(None))
_MS = timedelta(milliseconds=1)


class Message:
    """An event, and the platform's books on it."""

    __slots__ = ("_copy_data", "event", "index", "made", "plan", "published_ms", "until_ms")
    plan: Plan

    def __init__(self, index: int, event: Event, published_ms: int) -> None:
        self.index, self.event, self.published_ms = index, event, published_ms
        self.made = 0
        self.until_ms: int | None = None  # when the cause of its last failure ends, if known
        data = event.data
        flat = type(data) is dict and all(type(value) in _ATOMS for value in data.values())
        self._copy_data = data.copy().copy if flat else partial(pickle.loads, pickle.dumps(data))

    def fresh(self, delivery_attempt: int) -> Event:
        """A copy for one delivery, so that a handler which changes it harms no other."""
        e, data = self.event, self._copy_data()
        return Event(
            e.id, e.source, data, e.time, e.attributes.copy(), e.document, delivery_attempt
        )


def publish(events: Any, over_ms: int, adapter: Adapter) -> tuple[list[Message], datetime]:
    """The messages, and the moment at which the run begins."""
    if isinstance(events, Event):
        events = [events]
    if isinstance(events, list | tuple):
        _check(events)
    else:
        ids = map(str, range(1, whole_number("events", events, 1, MOST_EVENTS) + 1))
        events = [_made_up(id, adapter.document) for id in ids]

    origin = min((event.time for event in events if event.time), default=EPOCH)
    messages = []
    for index, given in enumerate(events):
        time = given.time or origin + index * over_ms // len(events) * _MS
        event = Event(given.id, given.source, given.data, time, given.attributes, given.document)
        try:
            adapter.encode(event)
            messages.append(Message(index, event, (time - origin) // _MS))
        except (TypeError, AttributeError, pickle.PicklingError) as error:
            raise TypeError(f"The data of event {event.id!r} cannot be sent: {error}") from None
        if adapter.document and not event.document:
            raise ValueError("handler has a Firestore trigger. Use rl.Event.document_created.")
    return messages, origin


def _made_up(id: str, document: str | None) -> Event:
    if document:
        return Event.document_created(id, document.replace("{id}", id), {"number": int(id)})
    return Event(id, data={"number": int(id)})


def _check(events: Sequence[Event]) -> None:
    whole_number("the number of events", len(events), 1, MOST_EVENTS)
    for event in events:
        instance("each of events", event, Event)
        instance("an event's id", event.id, str)
        instance("an event's source", event.source, str)
        instance("an event's attributes", event.attributes, dict)
        if event.document is not None:
            instance("an event's document", event.document, str)
        if event.time is not None and not instance("an event's time", event.time, datetime).tzinfo:
            raise ValueError(f"The time of event {event.id!r} has no time zone. Add tzinfo=UTC.")
    [((_, id), count)] = Counter((event.source, event.id) for event in events).most_common(1)
    if count > 1:
        raise ValueError(
            f"events holds the id {id!r} {count} times from one source. Each message has its own "
            "id; for redeliveries, set lost_ack_rate."
        )
