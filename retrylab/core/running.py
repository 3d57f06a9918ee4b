"""How code finds out that it runs on the virtual clock, without importing that clock."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Protocol


class Crash(BaseException):
    """The process is gone. Python still runs `finally`, so every later step raises this again."""


class Running(Protocol):
    """One simulated process."""

    discarded: bool  # a guard acknowledged the event without doing its work
    outage: Any  # the Outage that it last ran into
    on_step: Callable[[str, str], None] | None

    @property
    def now_ms(self) -> int: ...

    def sleep(self, ms: int) -> None: ...

    def step(self, phase: str, label: str) -> None:
        """Mark a point at which the process may crash, or another may get a turn."""

    def run(self, awaitable: Any) -> Any: ...


RUNNING: ContextVar[Running | None] = ContextVar("retrylab_running", default=None)
