"""What a policy allows at the extremes, worked out and not sampled.

A longer wait never makes a later attempt start sooner. So the shortest waits give the most
attempts, the longest waits give the fewest, and an attempt can start at any millisecond between
its start in those two calls. That is why the longest waits do not give the longest call: an
attempt that they push past the total can, with shorter waits, begin with 1 ms to spare.
"""

import math
from dataclasses import asdict, dataclass
from itertools import islice
from typing import TYPE_CHECKING

from ..core.checks import instance
from ..core.durations import in_ms
from ..core.rule import Rule, clamp
from ..core.settings import MOST_ATTEMPTS, RetrySettings
from ..core.words import from_to
from .servers import FOREVER, Answer, Script, Server, outcome, to_script
from .timeline import drawn, play, too_many_attempts
from .trace import Attempt

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Bounds:
    """Whole numbers, or infinity where there is no limit. Some call reaches each of them."""

    fewest_attempts: float
    most_attempts: float
    longest_ms: float

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([asdict(self)])

    def __repr__(self) -> str:
        attempts = from_to(self.fewest_attempts, self.most_attempts)
        return f"Attempts: {attempts}. Longest call: {in_ms(self.longest_ms)}."


def bounds(settings: RetrySettings, server: Server) -> Bounds:
    """The fewest and most attempts, and the longest call, over every possible jitter.

    Try `hang()` and a fast failure such as `reply("UNAVAILABLE", "10ms")`, or any list of them.
    """
    rule = instance("settings", settings, RetrySettings).rule
    script = to_script(server)
    if any(answer.failure_rate is not None for answer in script):
        raise ValueError("server is flaky, so it has no bounds. Use rl.sample, or rl.reply here.")
    fewest, slowest_end = _count(rule, script, draw=1)
    most, _ = _count(rule, script, draw=0)
    if fewest == most:
        return Bounds(fewest, most, slowest_end)
    # Each attempt that only shorter waits allow can start in the last millisecond of the total.
    extra = script[min(int(fewest), len(script) - 1) : int(min(most, len(script)))]
    ends = [_end(rule, answer, rule.initial_timeout, rule.total - 1) for answer in extra]
    return Bounds(fewest, most, max(slowest_end, *ends))


def typical(settings: RetrySettings, server: Server) -> tuple[float, float]:
    """The attempts and the length of a call whose every wait is in the middle of its range."""
    return _count(settings.rule, to_script(server), draw=0.5)


def _count(rule: Rule, script: Script, draw: float) -> tuple[float, float]:
    """How many attempts a call makes if jitter always draws the same, and when it ends."""
    previous = None
    for attempt, stop, _ in islice(play(rule, script, drawn(rule, lambda: draw)), MOST_ATTEMPTS):
        if stop:
            return attempt.number, attempt.end_ms
        if previous and previous.number >= len(script) and _shape(previous) == _shape(attempt):
            return _skip_to_end(rule, script[-1], attempt, attempt.start_ms - previous.start_ms)
        previous = attempt if attempt.number > 1 else None  # the first has no delay to compare
    raise too_many_attempts(MOST_ATTEMPTS)


def _shape(attempt: Attempt) -> tuple[int, int, int]:
    return attempt.delay_ms, attempt.wait_ms, attempt.unclamped_timeout_ms


def _skip_to_end(rule: Rule, answer: Answer, attempt: Attempt, period: int) -> tuple[float, float]:
    """Nothing grows any more, so attempts now start at a fixed period and can be counted."""
    limits = [rule.max_attempts - attempt.number] if rule.max_attempts else []
    if rule.total and period:
        limits.append((rule.total - 1 - attempt.start_ms) // period)
    if not limits:
        return math.inf, math.inf
    last_start = attempt.start_ms + min(limits) * period
    end = _end(rule, answer, attempt.unclamped_timeout_ms, last_start)
    return attempt.number + min(limits), end


def _end(rule: Rule, answer: Answer, timeout: int, start: int) -> float:
    _, duration = outcome(answer.code.number, answer.latency_ms, clamp(rule, timeout, start))
    return math.inf if duration == FOREVER else start + duration
