"""Lesson 03."""

from itertools import pairwise
from typing import Any

import retrylab as rl

from ...core.durations import in_ms
from . import as_settings, expect, require


def write_next_timeout(answer: Any) -> str:
    hints = {
        "rpc_timeout_multiplier": "Start by multiplying the previous timeout.",
        "max_rpc_timeout": "You have made the guide's own slip: the cap still applies.",
        "total_timeout": "An attempt may not run past the total. How much of that is left?",
    }
    slow_growth = rl.guide("total_10s").settings.replace(rpc_timeout_multiplier=1.15)
    for settings in (rl.guide("total_4s").settings, rl.guide("total_10s").settings, slow_growth):
        attempts = rl.timeline(settings, rl.hang()).attempts
        limits = (
            settings.rpc_timeout_multiplier,
            settings.max_rpc_timeout_ms,
            settings.total_timeout_ms,
        )
        for before, retry in pairwise(attempts):
            hint = hints[retry.timeout_set_by]
            if settings is slow_growth:
                hint = "Cut the result to whole milliseconds with int()."
            arguments = (before.rpc_timeout_ms, *limits, retry.start_ms)
            expect(answer, arguments, retry.rpc_timeout_ms, hint)
    return "Grow, cap, clamp: the smallest of the three wins."


def really_no_retry(answer: Any) -> str:
    settings = as_settings(answer)
    for code in sorted(settings.retryable_codes, reverse=True):
        made = rl.bounds(settings, rl.reply(code, "120ms")).most_attempts
        require(made == 1, f"A quick {code} can send the payment {made} times. Stop the retries.")
    waited = rl.timeline(settings, rl.hang()).elapsed_ms
    require(
        waited == 5000,
        f"On a hang it waits {in_ms(waited)}. With retries off, the total is the only timeout.",
    )
    return "One attempt, whatever the server does, and five seconds for it."


def the_sixty_second_hang(answer: Any) -> str:
    settings, ok = as_settings(answer), rl.reply("OK", "8s")
    longest = rl.bounds(settings, rl.hang()).longest_ms
    require(longest <= 60_000, f"A call can take {in_ms(longest)}. Keep it within 60 s.")
    trace = rl.timeline(settings, ok)
    require(
        trace.code == "OK" and len(trace.attempts) == 1,
        "A healthy answer can take 8 s, and your first attempt does not wait for it.",
    )
    for hangs in (1, 2):
        trace = rl.timeline(settings, [rl.hang()] * hangs + [ok])
        require(
            trace.code == "OK",
            f"After {'one hang' if hangs == 1 else 'two hangs'}, no attempt gets the 8 s that it "
            "needs. A hang takes its whole RPC timeout out of the total.",
        )
    return (
        "An RPC timeout above a healthy answer, and well below the total, lets a hang be retried."
    )
