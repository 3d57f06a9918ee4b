"""How code finds out that it runs on the virtual clock, without importing that clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, Self, TypeVar

T = TypeVar("T")


class Crash(BaseException):
    """The process is gone. Python still runs `finally`, so every later step raises this again."""


class Step:
    """A call to the outside world. Around it a simulated process may crash, or lose its turn."""

    __slots__ = ("_process", "action", "result", "target")

    def __init__(self, target: str, action: str) -> None:
        self.target, self.action, self.result = target, action, ""
        self._process = RUNNING.get()

    def __enter__(self) -> Self:
        if self._process:
            self._process.reach("before", self)
        else:
            for strays in list(_watching.values()):
                strays.append(self.action)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._process:
            if isinstance(error, Exception):
                self.result = type(error).__name__
            self._process.reach("after", self)


class Sandbox:
    """The world of one schedule in `verify`. Services keep their state here, not in themselves."""

    def __init__(self) -> None:
        self.copies: dict[object, Any] = {}
        self.effects: dict[str, list[tuple[Any, ...]]] = {}
        self.expiries: dict[int, str] = {}  # when something runs out, and what


class Running(Protocol):
    """One simulated process."""

    discarded: bool  # a guard acknowledged the event without doing its work
    outage: Any  # the Outage that it last ran into
    sandbox: Sandbox | None

    @property
    def now_ms(self) -> int: ...

    def reach(self, phase: str, step: Step | None) -> None: ...

    def sleep(self, ms: int) -> None: ...

    def draw(self) -> float: ...

    def pause(self) -> None: ...

    def wake(self) -> None: ...

    def run(self, awaitable: Any) -> Any: ...


RUNNING: ContextVar[Running | None] = ContextVar("retrylab_running", default=None)


_watching: dict[object, list[str]] = {}


@contextmanager
def stray_steps() -> Iterator[list[str]]:
    """Collect the steps that are taken outside any simulated process: in a real thread."""
    try:
        yield _watching.setdefault(token := object(), [])
    finally:
        del _watching[token]


def sandboxed(state: T, copy: Callable[[T], T]) -> T:
    """`state` itself or, inside `verify`, this schedule's copy of it."""
    process = RUNNING.get()
    if process is None or process.sandbox is None:
        return state
    copies = process.sandbox.copies
    if id(state) not in copies:
        copies[id(state)] = state, copy(state)  # holding the original keeps its id from reuse
    made: T = copies[id(state)][1]
    return made


def note_effect(name: str, *details: object) -> None:
    """Tell `verify` that something which should happen once has happened."""
    if (process := RUNNING.get()) and process.sandbox:
        process.sandbox.effects.setdefault(name, []).append(details)


def note_expiry(after_ms: int, what: str) -> None:
    """Tell `verify` of a moment past which a redelivery is worth trying."""
    if (process := RUNNING.get()) and process.sandbox:
        process.sandbox.expiries[process.now_ms + after_ms] = what
