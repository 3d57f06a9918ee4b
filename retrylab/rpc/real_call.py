"""The rule, applied to one real call. The sync and async wrappers both drive this."""

import logging
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import Enum
from math import ceil
from typing import Any

from ..core.checks import exception_test, instance
from ..core.codes import Code, to_code
from ..core.durations import as_text
from ..core.rule import (
    DECORRELATED,
    Plan,
    Rule,
    Stop,
    clamp,
    first_attempt,
    jittered_wait,
    next_attempt,
    pick,
    retries_off,
    stop_after,
    too_late,
)
from ..core.running import Running
from ..core.settings import RetrySettings
from .servers import Answer, hang
from .status import status_of
from .trace import Attempt, RetryNotMade, Trace, attempt_of

_log = logging.getLogger("retrylab")
_random = random.Random()  # its own, so that a program's random.seed() cannot line workers up
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_random.seed)

_draw, _is_logged, _KEPT_RUNGS = _random.random, _log.isEnabledFor, 64
RECORDED: ContextVar[list[Trace] | None] = ContextVar("retrylab_recorded", default=None)


@contextmanager
def record_calls() -> Iterator[list[Trace]]:
    """Collect a Trace for each `@retry` call that ends in this block, in this thread or task."""
    traces: list[Trace] = []
    token = RECORDED.set(traces)
    try:
        yield traces
    finally:
        RECORDED.reset(token)


class Policy:
    """What all calls of one function share."""

    def __init__(self, settings: RetrySettings, on: Any) -> None:
        self.settings = _made_safe(instance("settings", settings, RetrySettings))
        self.rule, self.judge = self.settings.rule, exception_test("on", on)
        self.first = Rung(self.rule, first_attempt(self.rule))


class Rung:
    """What the rule says about attempt n. It is the same in every call, so it is kept."""

    def __init__(self, rule: Rule, plan: Plan) -> None:
        self.rule, self.plan = rule, plan
        # An error that `on` accepts, with no code of its own, counts as any that is listed.
        self.stop = stop_after(rule, plan, max(rule.retryable.bit_length() - 1, 1))
        self.shortest, self.longest = (jittered_wait(rule, plan, draw) for draw in (0, 1))
        self.following: Rung | None = None

    def climb(self) -> "Rung":
        following = Rung(self.rule, next_attempt(self.rule, self.plan, 0, 0))
        if self.plan.number < _KEPT_RUNGS:
            self.following = following
        return following


def _made_safe(settings: RetrySettings) -> RetrySettings:
    """gax-java would never retry the first of these, and gives the others no deadline at all."""
    given = settings.arguments()
    if not settings.total_timeout_ms and not settings.max_attempts:
        raise ValueError(
            "settings has neither total_timeout nor max_attempts, so it would never retry. "
            "Set one, or max_attempts=1 if that is what you want."
        )
    if not settings.initial_rpc_timeout_ms:
        total = given["total_timeout"]
        return settings.replace(initial_rpc_timeout=total, max_rpc_timeout=total)
    if not settings.total_timeout_ms and retries_off(settings.rule):
        return settings.replace(total_timeout=given["initial_rpc_timeout"])
    return settings


class RealCall:
    """`rung` and `start` describe the attempt that is under way, or next."""

    __slots__ = ("_history", "_name", "_policy", "_process", "_wait", "_zero", "rung", "start")

    def __init__(self, policy: Policy, name: str, process: Running | None, zero: float) -> None:
        self._policy, self._name, self._process, self._zero = policy, name, process, zero
        self.rung, self.start, self._wait = policy.first, 0, 0
        self._history: list[tuple[int, int, int, Code | type]] = []  # wait, start, end, result

    def _elapsed(self) -> int:
        if self._process is None:
            return ceil((time.monotonic() - self._zero) * 1000)
        return self._process.now_ms - int(self._zero)

    def wait_after(self, error: Exception, timed_out: bool = False) -> int | None:
        """How many ms to wait before the next attempt, or None to give up."""
        rung, now = self.rung, self._elapsed()
        rule, stop = rung.rule, rung.stop
        result: Code | type = type(error)
        verdict = Code.DEADLINE_EXCEEDED if timed_out else self._policy.judge(error)
        if verdict is not True and (code := _code_in(verdict)):
            verdict, result, stop = (
                code is not Code.OK,
                code,
                stop_after(rule, rung.plan, code.number),
            )
        if not verdict or type(error).__name__ == "CancelledError":  # concurrent.futures' own
            self._history.append((self._wait, self.start, now, status_of(error) or Code.UNKNOWN))
            self._give_up(error, Stop.NOT_RETRYABLE, refused=type(error).__name__)
            return None

        self._history.append((self._wait, self.start, now, result))
        if not stop:
            draw = _draw() if self._process is None else self._process.draw()
            if rule.jitter == DECORRELATED:  # the one kind that depends on this call's last wait
                wait = jittered_wait(rule, rung.plan._replace(wait=self._wait), draw)
            else:
                wait = pick(rung.shortest, rung.longest, draw)
            self._wait, self.start = wait, now + wait
            if not too_late(rule, now + wait):
                if _is_logged(logging.INFO):  # no arguments and no message: both may be private
                    what = self._name, rung.plan.number, getattr(result, "__name__", result), wait
                    _log.info("%s: attempt %d failed with %s. Retrying in %d ms.", *what)
                return wait
        self._give_up(error, stop or Stop.OUT_OF_TIME)
        return None

    def begin_retry(self, error: Exception) -> bool:
        """After the wait. A real sleep can overrun, which leaves less time, or none."""
        rung = self.rung
        if (now := self._elapsed()) > self.start:
            self.start = now
            if too_late(rung.rule, now):
                self._give_up(error, Stop.OUT_OF_TIME)
                return False
        self.rung = rung.following or rung.climb()
        return True

    @property
    def timeout_ms(self) -> int:
        return clamp(self.rung.rule, self.rung.plan.unclamped_timeout, self.start)

    def succeeded(self) -> None:
        self._history.append((self._wait, self.start, self._elapsed(), Code.OK))
        self._trace(Stop.SUCCEEDED)

    def _give_up(self, error: Exception, stop: Stop, refused: str = "") -> None:
        trace = self._trace(stop, refused)
        with suppress(AttributeError):  # a frozen exception takes no note
            error.add_note(trace.stop_reason)

    def _trace(self, stop: Stop, refused: str = "") -> Trace:
        rule, plan, previous = self._policy.rule, self._policy.first.plan, 0
        attempts: list[Attempt] = []
        for wait, start, end, result in self._history:
            if attempts:
                previous, plan = (
                    plan.unclamped_timeout,
                    next_attempt(rule, plan, start - wait, wait),
                )
            attempts.append(attempt_of(rule, plan, previous, end, _shown_as(result)))
        # With the script and the waits, `timeline` or an explorer can replay this call.
        waits, not_made = [attempt.wait_ms for attempt in attempts[1:]], None
        if stop is Stop.OUT_OF_TIME:
            not_made = RetryNotMade.of(
                next_attempt(rule, plan, self.start - self._wait, self._wait)
            )
            waits.append(self._wait)
        replay = tuple(map(_answer, attempts)), tuple(map(as_text, waits))
        trace = Trace(
            self._policy.settings, tuple(attempts), stop, not_made, *replay, None, refused
        )
        if (traces := RECORDED.get()) is not None:
            traces.append(trace)
        return trace


def _code_in(verdict: Any) -> Code | None:
    if isinstance(verdict, bool) or not isinstance(verdict, Enum | str | int):
        return None
    return verdict if type(verdict) is Code else to_code("on", getattr(verdict, "name", verdict))


def _shown_as(result: Code | type) -> Code:
    """A trace needs a code, even for an error that `on` accepted without giving one."""
    if isinstance(result, Code):
        return result
    return Code.DEADLINE_EXCEEDED if issubclass(result, TimeoutError) else Code.UNAVAILABLE


def _answer(attempt: Attempt) -> Answer:
    took = int(attempt.end_ms) - attempt.start_ms
    if attempt.code is Code.DEADLINE_EXCEEDED and 0 < attempt.rpc_timeout_ms <= took:
        return hang()
    return Answer(attempt.code or Code.UNKNOWN, took)
