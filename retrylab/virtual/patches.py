"""Show virtual time to code that runs in a simulated process, and real time to everything else.

The patches are process-wide, so each one first asks who is calling.
"""

import asyncio
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from types import BuiltinFunctionType, ModuleType
from typing import Any

import google.auth
import time_machine
from google.auth.credentials import AnonymousCredentials

from .caller import caller
from .event_loop import VirtualLoop
from .locks import SharedLock
from .variables import Variable, is_library, reachable

# They sleep by `time.sleep` and give up by `time.monotonic`, so the two must agree for them.
_RETRY_LIBRARIES = ("tenacity", "google.api_core.retry")
_real_new_loop = asyncio.events.new_event_loop
_lock, _undo, _users = threading.Lock(), ExitStack(), 0
_sleepless: set[str] = set()  # libraries that need not be searched again


def _time_ns() -> int:
    if process := caller():
        clock = process.clock
        return (clock.origin_ms + clock.now_ms) * 1_000_000
    return time_machine.escape_hatch.time.time_ns()


def _sleep(real: Callable[[float], None], seconds: float, /) -> None:
    process = caller()
    if process is None or not 0 <= seconds < math.inf:  # the real one words the error
        return real(seconds)
    return process.sleep(math.ceil(round(seconds * 1000, 3)))


def _monotonic(real: Callable[[], float]) -> float:
    process = caller()
    if process and sys._getframe(1).f_globals.get("__name__", "").startswith(_RETRY_LIBRARIES):
        return process.now_ms / 1000
    return real()


def _new_event_loop() -> asyncio.AbstractEventLoop:
    return VirtualLoop(process) if (process := caller()) else _real_new_loop()


@contextmanager
def patched(handler: Any = None) -> Iterator[None]:
    """What `handler` can reach is searched for locks, and for other names for `time.sleep`."""
    global _users
    try:
        with _lock:
            _users += 1
            if _users == 1:
                _undo.callback(_shared_lock.cache_clear)
                _patch_time()
                _patch_credentials()
            for variable in reachable(handler) if handler else ():
                _swap(variable)
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _undo.close()


def _swap(variable: Variable) -> None:
    """Replace a lock or the real `time.sleep`. A mock of either is the user's, and stays."""
    get, put = variable
    value = get()
    plain = value.__func__ if type(value) is staticmethod else value
    stand_in: object
    if type(plain) is BuiltinFunctionType and plain.__self__ is time and plain.__name__ == "sleep":
        stand_in = _like_a_builtin(_sleep, plain)
    elif type(value) is type(_lock):
        stand_in = _shared_lock(value)
    else:
        return
    put(stand_in)
    _undo.callback(lambda: get() is stand_in and put(value))  # unless the handler has set it since


@cache
def _shared_lock(real: object) -> SharedLock:
    _undo.callback((lock := SharedLock(real)).end_run)
    return lock


def _like_a_builtin(function: Callable[..., Any], real: object) -> object:
    return staticmethod(partial(function, real))  # kept in a class, it must not become a method


def _patch_time() -> None:
    # Assumption, held by a test: time-machine asks its traveller's time_ns() for every reading.
    traveller = _undo.enter_context(time_machine.travel(0, tick=False))
    traveller.time_ns = _time_ns  # type: ignore[method-assign]
    for name in sys.modules.keys() - _sleepless:  # `time`, and each `from time import sleep`
        module = sys.modules.get(name)
        if type(module) is ModuleType and "sleep" in vars(module):
            _swap(Variable.in_dict(vars(module), "sleep"))
        elif type(module) is not ModuleType or is_library(name):
            _sleepless.add(name)
    _replace(time, "monotonic", _like_a_builtin(_monotonic, time.monotonic))
    _replace(asyncio.events, "new_event_loop", _new_event_loop)


def _patch_credentials() -> None:
    real_default: Any = google.auth.default

    def default(*args: Any, **kwargs: Any) -> Any:
        """A rehearsal must neither search for credentials nor act with the user's own."""
        if caller():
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
