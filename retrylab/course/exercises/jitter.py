"""Lesson 04."""

from collections import Counter
from random import Random
from typing import Any

import retrylab as rl

from ...core.checks import instance
from ...core.durations import in_ms
from . import as_settings, call, require


class _Random(Random):
    def __repr__(self) -> str:
        return "random"


def write_full_jitter(answer: Any) -> str:
    random = _Random(1)
    for delay in (4, 10, 1):
        waits = Counter(call(answer, delay, random) for _ in range(4000))
        require(all(wait == int(wait) for wait in waits), "Waits are whole milliseconds.")
        seen = f"For a delay of {delay} ms your waits run from {min(waits)} to {max(waits)} ms."
        require(max(waits) <= delay, f"{seen} Jitter is not added on top: the delay is the most.")
        require(
            set(waits) == set(range(1, delay + 1)), f"{seen} Draw from 1 to {delay}, inclusive."
        )
        even = max(waits.values()) < 1.4 * min(waits.values())
        require(even, "Some waits come up far more often than others. Draw them evenly.")
    require(call(answer, 0, random) == 0, "A delay of 0 always waits 0.")
    return "On average a client now waits half the nominal delay."


def always_four_attempts(answer: Any) -> str:
    settings = as_settings(answer)
    require(
        settings.jitter != "none" and settings.initial_retry_delay_ms >= 100,
        "Keep jitter, and a first delay of at least 100 ms: they protect the server.",
    )
    for server in (rl.hang(), rl.reply("UNAVAILABLE", "10ms"), rl.reply("UNAVAILABLE", "1s")):
        limits = rl.bounds(settings, server)
        require(
            limits.fewest_attempts == limits.most_attempts == 4,
            f"Against {server!r}: {limits} The count must be the only bound that a call can reach.",
        )
    return "Only the count can end these calls, so jitter moves the attempts but never removes one."


def fail_earliest(answer: Any) -> str:
    settings = rl.guide("total_5s").settings
    trace = rl.timeline(settings, rl.hang(), waits=instance("The answer", answer, list))
    drawn = [a.wait_ms for a in trace.attempts[1:]] + [
        trace.not_made.wait_ms if trace.not_made else 0
    ]
    for wait, (low, high) in zip(drawn[:2], settings.wait_ranges(2), strict=True):
        require(low <= wait <= high, f"Jitter cannot draw {in_ms(wait)} from {low} to {high} ms.")
    require(
        len(trace.attempts) == 2,
        "Attempt 3 is made, and runs to 5,000 ms. To fail early, the call must skip it.",
    )
    require(
        trace.elapsed_ms == 4600,
        f"That fails at {in_ms(trace.elapsed_ms)}. Which of the two waits is really waited?",
    )
    return "4,600 ms: the first wait is just long enough for the second to miss the total."
