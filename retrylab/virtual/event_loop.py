"""An asyncio loop whose timers run on the virtual clock.

asyncio has no public way to do this, so a few of its private hooks are used, and tested.
"""

import asyncio
import selectors
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from ..core.running import Crash

if TYPE_CHECKING:
    from .clock import Process

T = TypeVar("T")
_REAL_PATIENCE = 1.0  # seconds that an open socket gets to answer before virtual time moves on


class _Selector(selectors.SelectSelector):
    def __init__(self, process: "Process") -> None:
        super().__init__()
        self._process = process

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if self.get_map():
            patience = None if timeout is None else min(timeout, _REAL_PATIENCE)
            if ready := super().select(patience):
                return ready
        if timeout is None:
            self._process.pause()  # nothing can wake this loop, so it hangs
        elif timeout > 0:
            self._process.sleep(max(1, round(timeout * 1000)))
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    """It holds no file descriptors, so thousands can be asleep at once."""

    is_virtual = True

    def __init__(self, process: "Process") -> None:
        self._process = process
        super().__init__(_Selector(process))
        self._clock_resolution = 0.0005

    def time(self) -> float:
        return self._process.now_ms / 1000

    def run_in_executor(self, executor: Any, func: Callable[..., T], *args: Any) -> Any:  # type: ignore[override]
        """Run it here and now: a real thread would escape the clock."""
        future = self.create_future()
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        return future

    def _no_self_pipe(self) -> None:
        pass

    _make_self_pipe = _close_self_pipe = _write_to_self = _no_self_pipe


def run_to_end(awaitable: Awaitable[T], process: "Process") -> T:
    """Like asyncio.run, without touching the thread's own loop or its signal handlers."""
    loop = VirtualLoop(process)
    with outside_asyncio():
        try:
            return loop.run_until_complete(awaitable)
        finally:
            if left := asyncio.all_tasks(loop):
                for task in left:
                    task.cancel()
                with suppress(Crash):
                    loop.run_until_complete(asyncio.gather(*left, return_exceptions=True))
            loop.close()


@contextmanager
def outside_asyncio() -> Iterator[None]:
    """Set aside the thread's running loop, such as Jupyter's, so that another can run."""
    loop, hooks = asyncio._get_running_loop(), sys.get_asyncgen_hooks()
    task = loop and asyncio.current_task(loop)
    if loop and task:
        asyncio._leave_task(loop, task)
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(loop)
        sys.set_asyncgen_hooks(*hooks)
        if loop and task:
            asyncio._enter_task(loop, task)
