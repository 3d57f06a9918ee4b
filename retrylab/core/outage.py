"""A stretch of time in which something is down."""

from dataclasses import dataclass
from reprlib import repr as brief

from .durations import Duration, as_text, to_ms
from .running import RUNNING

DOWN = "the dependency is down"


@dataclass(frozen=True, init=False, repr=False)
class Outage:
    """Down from `start` for `length`, counted from the start of the run."""

    start_ms: int
    end_ms: int

    def __init__(self, start: Duration, length: Duration) -> None:
        start_ms = to_ms("the outage's start", start)
        vars(self).update(start_ms=start_ms, end_ms=start_ms + to_ms("the outage's length", length))

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms

    def check(self) -> None:
        """Stand in for a call to the dependency: raise ConnectionError while it is down."""
        process = RUNNING.get()
        if process is None:
            raise RuntimeError("An outage needs the virtual clock. Check it inside rl.deliver.")
        if self.start_ms <= process.now_ms < self.end_ms:
            process.outage = self
            raise ConnectionError(DOWN)

    def __repr__(self) -> str:
        return f"Outage({as_text(self.start_ms)!r}, {as_text(self.length_ms)!r})"


OutageLike = Outage | tuple[Duration, Duration] | None
NO_OUTAGE = Outage(0, 0)


def to_outage(field: str, value: object) -> Outage:
    if isinstance(value, Outage | None):
        return value or NO_OUTAGE
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(
            f'{field} must be (start, length), like ("1min", "6h"), not {brief(value)}.'
        )
    return Outage(*value)
