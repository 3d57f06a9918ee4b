"""Decorators that stop a real function from being retried in vain. Both log what they discard."""

import logging
from collections.abc import Callable, Generator
from datetime import UTC, datetime, timedelta
from typing import Any

from ..core.checks import exception_test
from ..core.durations import Duration, roughly, to_ms
from ..core.running import RUNNING
from .received import Call, F, InProgress, Received, receive, wrap

_log = logging.getLogger("retrylab")


def discard_older_than(max_age: Duration) -> Callable[[F], F]:
    """Acknowledge, without running the handler, any event that is strictly older than this.

    Choose the longest outage that you want to survive, plus the longest backoff.
    """
    limit = to_ms("max_age", max_age, low=1)

    def around(call: Call) -> Generator[None, Any, Any]:
        event = receive(call)
        time = datetime.fromisoformat(event.time) if isinstance(event.time, str) else event.time
        if time is None:
            raise ValueError(f"Event {event.id!r} has no time, so its age is unknown.")
        age = (datetime.now(UTC) - time) / timedelta(milliseconds=1)
        if age <= limit:
            return (yield)
        return _discard(event, f"it is {roughly(age)} old, over the limit of {roughly(limit)}")

    return lambda handler: wrap(handler, around)


def discard_on(permanent: Any) -> Callable[[F], F]:
    """Acknowledge an event whose handler raises a permanent error. Other errors are retried.

    `permanent` is an exception class, a tuple of them, or a function that tests the exception.
    """
    is_permanent = exception_test("permanent", permanent)

    def around(call: Call) -> Generator[None, Any, Any]:
        event = receive(call)
        try:
            return (yield)
        except Exception as error:
            if isinstance(error, InProgress) or not is_permanent(error):
                raise
            return _discard(event, f"{type(error).__name__} is permanent", error)

    return lambda handler: wrap(handler, around)


def _discard(event: Received, reason: str, error: Exception | None = None) -> Any:
    # The id and the source find the event again. Its data may be private, so it is left out.
    _log.error("Discarded event %r from %r: %s.", event.id, event.source, reason, exc_info=error)
    if process := RUNNING.get():
        process.discarded = True
    return event.acknowledgement
