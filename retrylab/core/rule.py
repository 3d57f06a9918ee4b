"""The retry rule of gax-java, the engine of Google Cloud's Java clients.

A call is a series of attempts. Every driver in retrylab runs this loop:

    plan = first_attempt(rule)
    while True:
        code, now = ...                    # make the attempt, for at most plan.timeout
        if stop_after(rule, plan, code):   # success, a code not listed, or no attempts left
            break
        plan = next_attempt(rule, plan, now, jittered_wait(rule, plan, draw))
        if too_late(rule, plan.start):     # give up now; do not sleep first
            break

Times are whole milliseconds from the start of the call, and a limit of 0 means "no limit".
Nothing here reads a clock or draws a random number, so Python and Numba run the same lines.
"""

from enum import IntEnum
from typing import NamedTuple

OK = 0
NO_JITTER, FULL, GAX, EQUAL, DECORRELATED, GRPC = range(6)


class Rule(NamedTuple):
    """RetrySettings as plain numbers."""

    initial_delay: int
    delay_multiplier: float
    max_delay: int
    initial_timeout: int
    timeout_multiplier: float
    max_timeout: int
    total: int
    max_attempts: int
    retryable: int  # bit n is set if status code n is retryable
    jitter: int


class Plan(NamedTuple):
    """When an attempt starts and how long it may take."""

    number: int
    delay: int  # the nominal delay before it
    wait: int  # what jitter made of that delay
    start: int
    unclamped_timeout: int
    timeout: int


class Stop(IntEnum):
    """Why a call ended. Only NOT_YET is false."""

    NOT_YET = 0
    SUCCEEDED = 1
    RETRIES_OFF = 2
    NOT_RETRYABLE = 3
    OUT_OF_ATTEMPTS = 4
    OUT_OF_TIME = 5
    NEVER = 6


def retries_off(rule: Rule) -> bool:
    unbounded = rule.max_attempts == 0 and rule.total == 0
    return rule.max_attempts == 1 or rule.retryable == 0 or unbounded


def grow(value: int, multiplier: float, cap: int) -> int:
    """Multiply, cap, and cut to whole milliseconds, as Java does: 100 x 1.15 gives 114."""
    return int(min(value * multiplier, cap))


def clamp(rule: Rule, timeout: int, start: int) -> int:
    """Cut a timeout to the time left. A timeout of 0 stays 0: that attempt has no deadline."""
    return min(timeout, rule.total - start) if rule.total else timeout


def first_attempt(rule: Rule) -> Plan:
    # With retries off, gax throws the RPC timeouts away and gives the one attempt the total.
    timeout = rule.total if retries_off(rule) else rule.initial_timeout
    return Plan(1, 0, 0, 0, timeout, clamp(rule, timeout, 0))


def stop_after(rule: Rule, last: Plan, code: int) -> Stop:
    if code == OK:
        return Stop.SUCCEEDED
    if retries_off(rule):
        return Stop.RETRIES_OFF
    if not rule.retryable >> code & 1:
        return Stop.NOT_RETRYABLE
    if last.number == rule.max_attempts:
        return Stop.OUT_OF_ATTEMPTS
    return Stop.NOT_YET


def next_delay(rule: Rule, last: Plan) -> int:
    """Grow from the last nominal delay. The jittered wait never feeds back."""
    if last.number == 1:
        return rule.initial_delay
    return grow(last.delay, rule.delay_multiplier, rule.max_delay)


def jittered_wait(rule: Rule, last: Plan, draw: float) -> int:
    """The wait after `last`. A draw of 0 gives the shortest, and 1 the longest."""
    delay = next_delay(rule, last)
    if delay == 0 or rule.jitter == NO_JITTER:
        return delay
    if rule.jitter == FULL:
        return pick(1, delay, draw)
    if rule.jitter == GAX:
        return pick(0, delay - 1, draw)
    if rule.jitter == EQUAL:
        return pick((delay + 1) // 2, delay, draw)
    if rule.jitter == GRPC:
        return pick((4 * delay + 4) // 5, 6 * delay // 5, draw)
    # Decorrelated jitter grows from its own last wait, and is capped after the draw.
    previous = max(last.wait, rule.initial_delay)
    return min(pick(rule.initial_delay, 3 * previous, draw), rule.max_delay)


def pick(low: int, high: int, draw: float) -> int:
    """Spread a draw from 0..1 evenly over the whole numbers low..high."""
    return low + int(draw * (high - low + 1)) if draw < 1 else high


def next_attempt(rule: Rule, last: Plan, now: int, wait: int) -> Plan:
    # gax grows the clamped timeout. Growing the unclamped one gives the same result, because
    # once the time left is the tighter limit it stays so; and it keeps what the clamp cut off.
    timeout = grow(last.unclamped_timeout, rule.timeout_multiplier, rule.max_timeout)
    start = now + wait
    delay = next_delay(rule, last)
    return Plan(last.number + 1, delay, wait, start, timeout, clamp(rule, timeout, start))


def too_late(rule: Rule, start: int) -> bool:
    """An attempt needs at least 1 ms of the total."""
    return rule.total > 0 and start >= rule.total
