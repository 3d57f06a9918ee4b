"""Lesson 01."""

from typing import Any

import retrylab as rl

from ...core.codes import PERMANENT
from . import as_settings, expect, require


def should_retry(answer: Any) -> str:
    listed = {"UNAVAILABLE", "ABORTED"}
    for code, codes, made, limit, hint in [
        ("UNAVAILABLE", listed, 1, 3, "The code is listed and attempts remain."),
        ("NOT_FOUND", listed, 1, 3, "Attempts remain, but both conditions must hold."),
        ("UNAVAILABLE", listed, 3, 3, "max_attempts counts the first attempt too."),
        ("UNAVAILABLE", listed, 2, 3, "Two attempts are made, so one is left."),
        ("NOT_FOUND", {"NOT_FOUND"}, 1, 2, "Each method has its own codes: use the argument."),
        ("UNAVAILABLE", set(), 1, 5, "An empty set retries nothing."),
        ("OK", {"OK"}, 1, 3, "A success ends the call, even if somebody listed OK."),
    ]:
        settings = rl.RetrySettings(retryable_codes=codes, max_attempts=limit)
        retried = len(rl.timeline(settings, rl.reply(code)).attempts) > made
        expect(answer, (code, codes, made, limit), retried, hint)
    return "That is the library's decision, with time left out. Lesson 03 puts it back."


def the_unretried_hang(answer: Any) -> str:
    settings, ok = as_settings(answer), rl.reply("OK", "120ms")
    trace = rl.timeline(settings, [rl.hang(), ok])
    require(trace.code == "OK", f"{trace.stop_reason} Which code does a timeout end with?")
    trace = rl.timeline(settings, [rl.reply("UNAVAILABLE", "120ms"), ok])
    require(trace.code == "OK", f"{trace.stop_reason} Keep what already worked.")
    for code in sorted(PERMANENT):
        made = len(rl.timeline(settings, rl.reply(code, "120ms")).attempts)
        require(made == 1, f"{code} is now tried {made} times, though it cannot heal. List less.")
    return "A timeout is retried only if DEADLINE_EXCEEDED is listed, like any other failure."


def attempts_needed(answer: Any) -> str:
    for rate, target, attempts, hint in [
        (0.5, 0.9, 4, "Count attempts, not retries. A call fails only if all of them fail."),
        (0.2, 0.999, 5, "n attempts all fail with probability failure_rate ** n."),
        (0.01, 0.95, 1, "Sometimes the first attempt is enough."),
        (0, 0.99, 1, "A server that never fails still needs one attempt."),
        (0.9, 0.99, 44, "A very sick server needs many attempts. Do not stop counting early."),
    ]:
        expect(answer, (rate, target), attempts, hint)
    return "5 attempts turn 80% into 99.9%, but a server that fails 90% needs 44 to reach 99%."
