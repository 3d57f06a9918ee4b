"""Show the progress of a long run, and stop one that is on course to be too long."""

from collections import Counter
from contextvars import copy_context
from typing import Any

from ..progress import progress
from .log import Log
from .policy import EventPolicy
from .publishing import Message
from .schedule import poison

_STRIDE = 100_000
_SAMPLE = 200


class Budget:
    def __init__(self, policy: EventPolicy, messages: list[Message], log: Log, limit: int) -> None:
        self._policy, self._messages, self._log, self._limit = policy, messages, log, limit
        self._made = 0
        self._stride = min(_STRIDE, max(limit // 10, 1))
        self._bar: Any = None
        self._on_the_real_clock = copy_context().run
        self.left = self._stride  # deliveries until the next `review`

    def review(self) -> None:
        self._made += self._stride
        self.left = self._stride
        expected = self._made + self._still_to_come()
        if expected > self._limit:
            raise ValueError(
                f"If the events that are failing go on failing, this run makes about {expected:,} "
                f"deliveries, and max_deliveries is {self._limit:,}. Use fewer events, a longer "
                "backoff, a shorter retention or a dead-letter limit, or raise max_deliveries."
            )
        self._on_the_real_clock(self._show, expected)

    def _show(self, expected: int) -> None:
        if self._bar is None:
            self._bar = progress(unit=" deliveries", unit_scale=True, delay=0)
        self._bar.total = expected
        self._bar.update(self._made - self._bar.n)

    def _still_to_come(self) -> int:
        every = -(-len(self._messages) // _SAMPLE)
        sample = [m for m in self._messages[::every] if self._log.outcomes[m.index] < 0]
        spans = [m.until_ms and m.until_ms - m.published_ms for m in sample if m.made]
        most = sum(poison(self._policy, span).deliveries * n for span, n in Counter(spans).items())
        unpublished = len(sample) - len(spans)
        return every * (max(most - sum(m.made for m in sample), 0) + unpublished)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
