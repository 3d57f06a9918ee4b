"""Show virtual time to code that runs in a simulated process, and real time to everything else.

The patches are process-wide, so each one first asks who is calling.
"""

import asyncio
import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import get_ident
from types import ModuleType
from typing import TYPE_CHECKING, Any

import google.auth
import time_machine
from google.auth.credentials import AnonymousCredentials

from ..core.running import RUNNING
from .event_loop import VirtualLoop
from .variables import Variable, is_library, namespaces

if TYPE_CHECKING:
    from .clock import Process

# They sleep by `time.sleep` and give up by `time.monotonic`, so the two must agree for them.
_RETRY_LIBRARIES = ["tenacity"] + [
    f"google.api_core.retry.retry_{name}"
    for name in ("base", "unary", "unary_async", "streaming", "streaming_async")
]
_real_sleep, _real_new_loop = time.sleep, asyncio.events.new_event_loop
_lock, _undo, _users = threading.Lock(), ExitStack(), 0
_sleepless: set[str] = set()  # libraries that need not be searched again
_running: Any = RUNNING.get


def _caller() -> "Process | None":
    process = _running()
    return process if process and process.thread == get_ident() else None


def _time_ns() -> int:
    if process := _caller():
        clock = process.clock
        return (clock.origin_ms + clock.now_ms) * 1_000_000
    return time_machine.escape_hatch.time.time_ns()


def _sleep(seconds: float, /) -> None:
    process = _caller()
    if process is None or not 0 <= seconds < math.inf:  # the real one words the error
        return _real_sleep(seconds)
    return process.sleep(math.ceil(round(seconds * 1000, 3)))


class _AllVirtual:
    """The `time` module, with the monotonic clock virtual too."""

    def monotonic(self) -> float:
        return process.now_ms / 1000 if (process := _caller()) else time.monotonic()

    def __getattr__(self, name: str) -> Any:
        return getattr(time, name)


def _new_event_loop() -> asyncio.AbstractEventLoop:
    return VirtualLoop(process) if (process := _caller()) else _real_new_loop()


@contextmanager
def patched(handler: Any = None) -> Iterator[None]:
    """What `handler` can reach is searched for locks, and for other names for `time.sleep`."""
    global _users
    try:
        with _lock:
            _users += 1
            if _users == 1:
                _patch_time()
                _patch_credentials()
            for variables in namespaces(handler) if handler else ():
                _swap_sleeps_and_locks(variables)
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _undo.close()


def _swap_sleeps_and_locks(variables: list[Variable]) -> None:
    # A Condition keeps hold of its lock, and must not be parted from it.
    has_condition = any(type(value) is threading.Condition for value, _ in variables)
    for value, put in variables:
        if value is _real_sleep:
            put(_sleep)
        elif type(value) is type(_lock) and not value.locked() and not has_condition:
            # All deliveries share one thread, so a lock held across a pause would deadlock it.
            # A re-entrant one lets them through, as it would if they ran on different instances.
            put(threading.RLock())
        else:
            continue
        _undo.callback(put, value)


def _patch_time() -> None:
    # Assumption, held by a test: time-machine asks its traveller's time_ns() for every reading.
    traveller = _undo.enter_context(time_machine.travel(0, tick=False))
    traveller.time_ns = _time_ns  # type: ignore[method-assign]
    for name in sys.modules.keys() - _sleepless:  # `time`, and each `from time import sleep`
        module = sys.modules.get(name)
        if type(module) is ModuleType and vars(module).get("sleep") is _real_sleep:
            _replace(module, "sleep", _sleep)
        elif type(module) is not ModuleType or is_library(name):
            _sleepless.add(name)
    for module in filter(None, map(sys.modules.get, _RETRY_LIBRARIES)):
        _replace(module, "time", _AllVirtual())
    _replace(asyncio.events, "new_event_loop", _new_event_loop)


def _patch_credentials() -> None:
    real_default: Any = google.auth.default

    def default(*args: Any, **kwargs: Any) -> Any:
        """A rehearsal must neither search for credentials nor act with the user's own."""
        if _caller():
            return AnonymousCredentials(), "retrylab"  # type: ignore[no-untyped-call]
        return real_default(*args, **kwargs)

    _replace(google.auth, "default", default)
    _undo.callback(_forget_firebase_apps, set(_firebase_apps()))


def _firebase_apps() -> dict[str, Any]:
    return getattr(sys.modules.get("firebase_admin"), "_apps", {})


def _forget_firebase_apps(keep: set[str]) -> None:
    """Firebase's Firestore wrapper makes a default app, which would stay anonymous for good."""
    for name in set(_firebase_apps()) - keep:
        sys.modules["firebase_admin"].delete_app(_firebase_apps()[name])


def _replace(module: ModuleType, name: str, value: object) -> None:
    _undo.callback(setattr, module, name, getattr(module, name))
    setattr(module, name, value)
