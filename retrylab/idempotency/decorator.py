"""`@idempotent`: claim the event, run the handler, record the result."""

import ast
import inspect
import json
import logging
import os
import sys
from collections.abc import Callable, Generator
from typing import Any

from ..core.durations import Duration, to_ms
from ..core.running import Step, note_expiry
from ..events.event import ACKNOWLEDGING_STATUSES
from ..events.received import Call, F, InProgress, NotAnEvent, receive, wrap
from .effects import comparable
from .fingerprint import fingerprint
from .store import Record, Store, now_ms

_log = logging.getLogger("retrylab")
_NOT_KEPT = ""


class PayloadMismatch(ValueError):
    """The key was first used with other data."""


def idempotent(
    store: Store,
    *,
    lease: Duration = "10min",
    keep: Duration = "32d",
    key: Callable[..., str | int] | None = None,
    name: str | None = None,
) -> Callable[[F], F]:
    """Run a handler once for each event, and give its duplicates the first result.

    It cannot undo a crash between an effect and the record of it: that effect is repeated.

    lease   How long a claim holds if its worker dies. Make it longer than the slowest run.
    keep    How long a record lasts. The default outlives Pub/Sub's longest retention.
    key     Gets the handler's arguments, and replaces the event's source and id.
    name    Replaces the handler's module and name, which otherwise begin every key.
    """
    if not isinstance(store, Store):
        raise TypeError('store must be a store: write @rl.idempotent(rl.SQLiteStore("seen.db")).')
    if key is not None and not callable(key):
        raise TypeError(f"key must be a function of the handler's arguments, not {key!r}.")
    lease_ms, keep_ms = to_ms("lease", lease, low=1), to_ms("keep", keep, low=1)

    def decorate(handler: F) -> F:
        identify = _identifier(handler, name, key)

        def around(call: Call) -> Generator[None, Any, Any]:
            identity, digest, acknowledgement = identify(call)
            owner = os.urandom(12).hex()
            with Step("store", "claim the event") as step:
                now = now_ms()
                record = store.claim(identity, digest, owner, now, now + lease_ms)
                if record:
                    step.result = "in progress" if record.result is None else "already done"
                else:
                    note_expiry(lease_ms, "the lease")
            if record:
                return _replay(record, identity, digest, acknowledgement)

            failed = True
            try:
                result = yield
                failed = (
                    acknowledgement is not None and _status(result) not in ACKNOWLEDGING_STATUSES
                )
            finally:
                if failed:
                    with Step("store", "release the claim"):
                        store.release(identity, owner)
            if not failed:
                with Step("store", "record it as done") as step:
                    if store.complete(identity, owner, _as_text(result), now_ms() + keep_ms):
                        note_expiry(keep_ms, "the record")
                    else:
                        step.result = "lease lost"
                        _log.warning("%s outlived its lease, and may have run twice.", identity)
            return result

        return wrap(handler, around)

    return decorate


def _identifier(
    handler: Any, name: str | None, key: Callable[..., str | int] | None
) -> Callable[[Call], tuple[str, str, Any]]:
    """From a call to its key, the fingerprint of its data, and how to acknowledge it."""
    own_name = getattr(handler, "__qualname__", "<lambda>")
    if name is None and own_name.endswith("<lambda>"):
        raise ValueError("The handler has no name to tell it from others. Give name=.")
    name = name or f"{handler.__module__}.{own_name}"
    signature = inspect.signature(handler)

    def identify(call: Call) -> tuple[str, str, Any]:
        try:
            source, id, _, payload, acknowledgement, used = receive(call)
            others = (*call.args, *call.kwargs.values())[:-used]
        except NotAnEvent:
            if key is None:
                raise
            (given := signature.bind(*call.args, **call.kwargs)).apply_defaults()
            payload = {k: value for k, value in given.arguments.items() if k not in ("self", "cls")}
            acknowledgement, others = None, ()
        # Other arguments may make it other work, which must not be skipped in silence.
        digest = fingerprint(payload) + (fingerprint(comparable(others)) if others else "")
        if key is None:
            return json.dumps([name, source, id]), digest, acknowledgement
        chosen = key(*call.args, **call.kwargs)
        if isinstance(chosen, bool) or not isinstance(chosen, str | int) or chosen == "":
            raise ValueError(f"key returned {chosen!r}. It must return text or a whole number.")
        return json.dumps([name, str(chosen)]), digest, acknowledgement

    return identify


def _replay(record: Record, identity: str, digest: str, acknowledgement: Any) -> Any:
    if record.fingerprint != digest:
        raise PayloadMismatch(f"The key {identity} was first used with other data.")
    if record.result is None:
        raise InProgress(f"{identity} is being handled by another delivery. Try again later.")
    if record.result == _NOT_KEPT:
        return acknowledgement
    return None if record.result == "None" else ast.literal_eval(record.result)


def _as_text(result: Any) -> str:
    """A Python literal: unlike JSON it keeps tuples, and unlike pickle it cannot run code."""
    if _is_literal(result, depth=50):
        return repr(result)
    # The work is done, so it must be recorded all the same.
    _log.warning(
        "A %s cannot be stored, so duplicates are only acknowledged.", type(result).__name__
    )
    return _NOT_KEPT


def _is_literal(value: Any, depth: int) -> bool:
    kind = type(value)
    if kind in (list, tuple, set, dict):
        parts = value.items() if kind is dict else value
        return depth > 0 and all(_is_literal(part, depth - 1) for part in parts)
    if kind in (int, float):
        return bool(abs(value) <= sys.float_info.max)  # not NaN, infinity or too long to print
    return value is None or kind in (str, bytes, bool)


def _status(response: Any) -> Any:
    """The status that Flask or Starlette makes of what an HTTP function returned."""
    if isinstance(response, tuple):
        if isinstance(status := response[1], int | str):
            return int(status.split()[0]) if isinstance(status, str) else status
        response = response[0]
    return 500 if response is None else getattr(response, "status_code", 200)
