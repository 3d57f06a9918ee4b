"""Show virtual time to code that runs in a simulated process, and real time to everything else.

The patches are process-wide, so each one first asks who is calling.
"""

import asyncio
import inspect
import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import google.auth
import time_machine
from google.auth.credentials import AnonymousCredentials

from ..core.running import RUNNING
from .event_loop import VirtualLoop

if TYPE_CHECKING:
    from .clock import Process

_real_sleep, _real_new_loop = time.sleep, asyncio.events.new_event_loop
_lock, _undo, _users = threading.Lock(), ExitStack(), 0


def _caller() -> "Process | None":
    process = cast("Process | None", RUNNING.get())
    return process if process and process.thread == threading.get_ident() else None


def _time_ns() -> int:
    if process := _caller():
        return (process.clock.origin_ms + process.clock.now_ms) * 1_000_000
    return time_machine.escape_hatch.time.time_ns()


def _sleep(seconds: float, /) -> None:
    process = _caller()
    if process is None or not 0 <= seconds < math.inf:  # the real one words the error
        return _real_sleep(seconds)
    return process.sleep(math.ceil(round(seconds * 1000, 3)))


def _new_event_loop() -> asyncio.AbstractEventLoop:
    return VirtualLoop(process) if (process := _caller()) else _real_new_loop()


@contextmanager
def patched(*functions: Any) -> Iterator[None]:
    """`functions` have their modules searched for locks and other names for `time.sleep`."""
    global _users
    try:
        with _lock:
            _users += 1
            if _users == 1:
                _install()
            for function in functions:
                _replace_own_names(getattr(inspect.unwrap(function), "__globals__", {}))
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _undo.close()


def _replace_own_names(names: dict[str, Any]) -> None:
    for name, value in list(names.items()):
        if value is _real_sleep:
            _replace(names, name, _sleep)
        elif type(value) is type(_lock) and not value.locked():
            # All deliveries share one thread, so a lock held across a pause would deadlock it.
            # A re-entrant one lets them through, as it would if they ran on different instances.
            _replace(names, name, threading.RLock())


def _install() -> None:
    # Assumption, held by a test: time-machine asks its traveller's time_ns() for every reading.
    traveller = _undo.enter_context(time_machine.travel(0, tick=False))
    traveller.time_ns = _time_ns  # type: ignore[method-assign]
    for module in list(sys.modules.values()):  # `time` itself, and each `from time import sleep`
        if type(module) is ModuleType and module.__dict__.get("sleep") is _real_sleep:
            _replace(vars(module), "sleep", _sleep)
    _replace(vars(asyncio.events), "new_event_loop", _new_event_loop)

    real_default: Any = google.auth.default

    def default(*args: Any, **kwargs: Any) -> Any:
        """A rehearsal must neither search for credentials nor act with the user's own."""
        if _caller():
            return AnonymousCredentials(), "retrylab"  # type: ignore[no-untyped-call]
        return real_default(*args, **kwargs)

    _replace(vars(google.auth), "default", default)
    _undo.callback(_forget_firebase_apps, set(_firebase_apps()))


def _firebase_apps() -> dict[str, Any]:
    return getattr(sys.modules.get("firebase_admin"), "_apps", {})


def _forget_firebase_apps(keep: set[str]) -> None:
    """Firebase's Firestore wrapper makes a default app, which would stay anonymous for good."""
    for name in set(_firebase_apps()) - keep:
        sys.modules["firebase_admin"].delete_app(_firebase_apps()[name])


def _replace(names: dict[str, Any], name: str, value: object) -> None:
    _undo.callback(names.__setitem__, name, names[name])
    names[name] = value
