"""Lesson 05."""

import time
from collections.abc import Callable
from typing import Any

import retrylab as rl

from ...core.checks import instance
from . import NotYet, expect, require


def _timed(function: Any, argument: object) -> tuple[object, int]:
    """What the learner's function returns or raises, and the virtual ms that it takes."""
    require(callable(function), "Pass the function itself, with no brackets after its name.")
    with rl.virtual_clock() as clock:
        try:
            return function(argument), clock.now_ms
        except Exception as error:
            return error, clock.now_ms


def _get(*answers: object) -> Callable[..., object]:
    script = list(answers)

    def get(timeout: float | None = None) -> object:
        answer = script.pop(0) if len(script) > 1 else script[0]
        if answer is TimeoutError:
            time.sleep(3600 if timeout is None else timeout)
        if isinstance(answer, type):
            raise answer
        return answer

    return get


def pass_the_timeout(answer: Any) -> str:
    result, ms = _timed(answer, _get(TimeoutError, 42))
    require(ms < 3_600_000, "One hang took an hour. The decorator cannot interrupt get: tell it.")
    require(result == 42, f"After one hang the call gave {result!r}. Is TimeoutError in `on`?")
    _, ms = _timed(answer, _get(TimeoutError))
    require(
        ms <= 4000, f"It overruns its total, taking {ms:,} ms. Only the attempt knows what is left."
    )
    result, ms = _timed(answer, _get(KeyError, 42))
    require(isinstance(result, KeyError), "A KeyError is a bug, and should not be retried.")
    return "Every attempt gets its own timeout, and the last is clamped."


class ShopError(Exception):
    def __init__(self, status: int) -> None:
        self.http = status


def write_a_classifier(answer: Any) -> str:
    for status, code in [
        (503, "UNAVAILABLE"),
        (429, "RESOURCE_EXHAUSTED"),
        (502, "INTERNAL"),
        (404, "NOT_FOUND"),
    ]:
        expect(answer, (ShopError(status),), code, "rl.Code.from_http does the mapping.")
    try:
        other = answer(KeyError("total"))
    except Exception as error:
        raise NotYet(f"Given a KeyError, it raised {error!r}. It sees every error.") from error
    require(other is None, f"Given a KeyError, it returned {other!r}. A bug has no status.")
    return "retryable_codes now decides for the shop's errors, and a bug is never retried."


def override_one_method(answer: Any) -> str:
    service = instance("The answer", answer, rl.ServiceSettings)
    busy = rl.reply("RESOURCE_EXHAUSTED")

    def made(method: str, failure: Any) -> int:
        require(method in service, f"{method} has no settings any more.")
        return len(rl.timeline(service[method], [failure, rl.reply("OK")]).attempts)

    require(made("Search", busy) == 2, "Search is not retried on RESOURCE_EXHAUSTED.")
    require(made("Search", rl.reply(14)) == 2, "New codes replace the old ones. List them all.")
    require(made("GetOrder", busy) == 1, "Other methods have changed too. Override only Search.")
    require(made("GetOrder", rl.reply(14)) == 2, "Other methods must keep the defaults.")
    retried = max(made("Pay", failure) for failure in (*map(rl.reply, rl.Code), rl.hang()))
    require(retried == 1, "Pay is still retried, so a customer could pay twice.")
    return "Each method has its own settings, and the rest keep the defaults."
