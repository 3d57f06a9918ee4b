"""An event, in the plainest form that a handler can take."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

PROJECT = "retrylab"
MESSAGE_PUBLISHED = "google.cloud.pubsub.topic.v1.messagePublished"
DOCUMENT_CREATED = "google.cloud.firestore.document.v1.created"
SUBSCRIPTION = f"projects/{PROJECT}/subscriptions/events"
ACKNOWLEDGING_STATUSES = frozenset({102, 200, 201, 202, 204})  # of a push; all others mean retry
DATABASE = f"projects/{PROJECT}/databases/(default)"


@dataclass(slots=True)
class Event:
    """A Pub/Sub message, or a Firestore document that was created. `source` and `id` identify it.

    `time` is when it was published; `deliver` fills it in if it is None. `delivery_attempt` counts
    from 1 under a dead-letter policy, and is 0 otherwise, as on Pub/Sub.
    """

    id: str
    source: str = f"//pubsub.googleapis.com/projects/{PROJECT}/topics/events"
    data: Any = None
    time: datetime | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    document: str | None = None  # such as "orders/17", for a Firestore event
    delivery_attempt: int = 0

    @classmethod
    def document_created(cls, id: str, document: str, fields: dict[str, Any]) -> "Event":
        return cls(id, f"//firestore.googleapis.com/{DATABASE}", fields, document=document)

    @property
    def type(self) -> str:
        return DOCUMENT_CREATED if self.document else MESSAGE_PUBLISHED
