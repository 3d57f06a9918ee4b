"""Lesson 02."""

from typing import Any

import retrylab as rl

from ...core.durations import in_ms
from . import as_settings, expect, only_changes, require


def write_delays(answer: Any) -> str:
    for initial, multiplier, cap, n, hint in [
        (100, 2, 60_000, 3, "The first delay is the initial one, not yet multiplied."),
        (100, 2, 500, 5, "No delay may pass the cap."),
        (1000, 1, 1000, 2, "A multiplier of 1 keeps the delay as it is."),
        (100, 1.3, 60_000, 6, "Cut each delay to whole ms with int(), and grow from the cut one."),
        (3, 1.3, 100, 4, "Grow from the last delay, after int() has cut it."),
        (1000, 2.0, 5000, 1100, "Carry the capped delay along, so that it cannot overflow."),
    ]:
        settings = rl.RetrySettings(
            initial_retry_delay=f"{initial}ms",
            retry_delay_multiplier=multiplier,
            max_retry_delay=f"{cap}ms",
        )
        expect(answer, (initial, multiplier, cap, n), settings.delays(n), hint)
    return "Your function agrees with gax-java to the millisecond, even after 1,100 retries."


def the_retry_that_never_came(answer: Any) -> str:
    settings = only_changes(answer, rl.guide("backoff").settings, "total_timeout", "max_attempts")
    failure = rl.reply("UNAVAILABLE", "10ms")
    for failures in (1, 4):
        trace = rl.timeline(settings, [failure] * failures + [rl.reply("OK", "10ms")])
        require(trace.code == "OK", f"{trace.stop_reason} Four failures take five attempts.")
    elapsed = rl.timeline(settings, failure).elapsed_ms
    require(
        elapsed <= 5000,
        f"A server that keeps failing holds the caller for {in_ms(elapsed)}. Allow less.",
    )
    return "A bound does not only end retries. Without one, they never begin."


def outlast_the_outage(answer: Any) -> str:
    require(as_settings(answer).jitter == "none", 'Keep jitter="none" until lesson 04.')
    trace = rl.timeline(answer, rl.reply("UNAVAILABLE", "10ms"))
    attempts = trace.attempts
    require(len(attempts) > 1, trace.stop_reason)
    require(attempts[1].wait_ms <= 500, "A blip should cost little: lower the initial delay.")
    require(
        len(attempts) <= 10,
        f"It makes {len(attempts):,} attempts. Let the multiplier cover the time, not the count.",
    )
    longest, last = max(attempt.wait_ms for attempt in attempts), attempts[-1].start_ms
    require(longest <= 10_000, f"One wait lasts {in_ms(longest)}. Which setting holds waits down?")
    require(last >= 30_000, f"The last attempt starts at {in_ms(last)}, while the server is down.")
    return (
        f"{len(attempts)} attempts reach {in_ms(last)}; a steady 500 ms would need 60. "
        "A real client's jitter halves the waits on average, so give it a 45 s total, not a count."
    )
