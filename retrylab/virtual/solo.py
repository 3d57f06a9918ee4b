"""The virtual clock for a single caller, such as a test."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..core.checks import one_of, whole_number
from ..core.running import RUNNING
from .clock import Clock, Process
from .patches import patched


class Solo(Process):
    """With nobody else to take a turn, to sleep is just to move the clock."""

    def sleep(self, ms: int) -> None:
        self.clock.now_ms += ms

    def pause(self) -> None:
        raise RuntimeError("This would wait for ever: nothing is left that could end the wait.")


@contextmanager
def virtual_clock(waits: str = "random", seed: int = 0) -> Iterator[Solo]:
    """Inside this block, `@retry` and `time.sleep` take virtual time, as they do in `deliver`.

    The clock has `now_ms`, and `run(coroutine)` for async code. `waits` is "random", "longest" or
    "shortest".
    """
    clock = Clock(seed=whole_number("seed", seed, 0, 2**64 - 1))
    if one_of("waits", waits, ("random", "longest", "shortest")) != "random":
        clock.draw = lambda: float(waits == "longest")
    solo = Solo(clock, lambda _: None)
    with patched():
        token = RUNNING.set(solo)
        try:
            yield solo
        finally:
            RUNNING.reset(token)
