"""Lesson 00."""

from typing import Any

import retrylab as rl

from ...core.durations import in_ms
from . import as_settings, only_changes, require


def room_for_a_third(answer: Any) -> str:
    settings = only_changes(answer, rl.guide("total_5s").settings, "total_timeout")
    require(settings.total_timeout_ms, "A total of 0 means no total. Give it a length.")
    trace = rl.timeline(settings, rl.hang())
    require(len(trace.attempts) >= 3, f"{trace.stop_reason} An attempt needs some time to run in.")
    tighter = settings.replace(total_timeout=f"{settings.total_timeout_ms - 1}ms")
    require(
        len(rl.timeline(tighter, rl.hang()).attempts) < 3,
        "Attempt 3 is made, but a shorter total would do. It only has to start, not to finish.",
    )
    return "Attempt 3 starts at 5,100 ms, with a timeout of just 1 ms."


def third_time_lucky(answer: Any) -> str:
    for name in ("total_5s", "total_4s"):
        trace = rl.timeline(rl.guide(name).settings, answer)
        hint = {
            "NOT_RETRYABLE": "Only UNAVAILABLE and DEADLINE_EXCEEDED are retried here.",
            "OUT_OF_TIME": "Fail faster, and end the list with an OK that comes quickly.",
        }.get(trace.stop.name, "Two failures must come before the OK.")
        require(trace.code == "OK" and len(trace.attempts) == 3, f"{trace.stop_reason} {hint}")
    return "Two failures, and the caller sees neither. That is what retries are for."


def answer_in_two_seconds(answer: Any) -> str:
    settings = as_settings(answer)
    for server in (rl.hang(), rl.reply("UNAVAILABLE", "120ms")):
        longest = rl.bounds(settings, server).longest_ms
        require(longest <= 2000, f"A call can take {in_ms(longest)}. Which setting bounds it all?")
    healthy = rl.reply("OK", "500ms")
    for script, hint in [
        (
            [healthy],
            "A healthy answer takes 500 ms, so leave an attempt that long.",
        ),
        ([rl.hang(), healthy], "The first attempt must give up early enough to leave it 500 ms."),
    ]:
        trace = rl.timeline(settings, script)
        made = len(script)
        require(trace.code == "OK" and len(trace.attempts) == made, f"Attempt {made} fails. {hint}")
    return "The total keeps the promise, and the shorter RPC timeout leaves room to retry."
