"""The loop of `storm`: many calls on the one rule, in order of time."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..core.rule import (
    OK,
    Plan,
    Rule,
    Stop,
    first_attempt,
    jittered_wait,
    next_attempt,
    stop_after,
    too_late,
)
from .brakes import Brakes, after_result, has_tripped, is_spent
from .heap import Ints, push, replace_top
from .server import STATE, admit
from .world import (
    ARRIVALS,
    BINS_PER_DOUBLING,
    FAILURES,
    LATENCY,
    NEVER,
    SHORT_CIRCUITS,
    SUCCESSES,
    World,
)

FINISHED, STOPPED, NEEDS_ROWS, NEEDS_SLOTS, TOO_MANY, CALL_TOO_LONG = range(6)
_BEGIN, _PROBE, _CODE, _WIDTH = 6, 7, 8, 9  # a call's slot holds its plan, and then these
_STARTING, _SHORT_CIRCUITED = -1, -2  # in place of a code


class Limits(NamedTuple):
    attempts: int
    attempts_per_call: int
    expected_calls: float
    attempts_if_failing: float


def next_arrival(now: float, draw: float, steps: NDArray[np.float64]) -> float:
    """A Poisson process whose rate steps. Each row of `steps` is (until, rate per µs)."""
    owed = -math.log(1 - draw)
    for index in range(len(steps)):
        until, rate = steps[index, 0], steps[index, 1]
        if now < until:
            if owed < rate * (until - now):
                return float(now + owed / rate)
            owed, now = owed - rate * (until - now), until
    return float(NEVER)


def is_too_many(limits: Limits, attempts: int, arrived: int, in_flight: int) -> bool:
    """Projected, once enough has been seen, so that a refusal is quick."""
    to_come = in_flight * limits.attempts_if_failing
    projected = attempts * max(limits.expected_calls / arrived, 1) + to_come
    return attempts > limits.attempts // 40 and projected > limits.attempts


def run(
    rule: Rule,
    world: World,
    limits: Limits,
    steps: NDArray[np.float64],
    arrivals: Generator,
    service: Generator,
    jitter: Generator,
    counts: Ints,
    latencies: NDArray[np.int32],
    bits: int,
    shared: Ints,
) -> int:
    """Fill `counts` and `latencies`. `shared` is [told to stop, time reached], for a watcher."""
    # Each call in flight has a slot and one event: its time, with the slot in the low bits.
    calls = np.empty((1 << bits, _WIDTH), np.int64)
    events, free = np.empty(len(calls), np.int64), np.arange(len(calls))
    state, idle_at = np.zeros(STATE, np.int64), np.zeros(world.workers, np.int64)
    starts = np.empty(2 << int(math.log2(world.queue_limit + 1)), np.int64)
    brakes = Brakes(world.max_tokens, 0, 0)
    # Brakes are shared, so they must hear of each result at its time. Without them, a call can
    # decide on its retry as soon as the result is known, which halves the events.
    has_brakes = world.max_tokens > 0 or world.breaker_failures > 0
    poisson = next_arrival(0.0, arrivals.random(), steps)
    arrived = attempts = in_flight = 0

    while True:
        now = 0 if arrived < world.herd else int(poisson)
        is_new = in_flight == 0 or arrived < world.herd or now < events[0] >> bits
        if is_new:
            if now == NEVER or in_flight == len(calls):
                return FINISHED if now == NEVER else NEEDS_SLOTS
            if arrived >= world.herd:
                poisson = next_arrival(poisson, arrivals.random(), steps)
            arrived += 1
            counts[now // world.bucket, ARRIVALS] += 1
            s, plan, begin, probe, code = free[in_flight], first_attempt(rule), now, 0, _STARTING
        else:
            now, s = events[0] >> bits, events[0] & (len(calls) - 1)
            plan = Plan(
                calls[s, 0], calls[s, 1], calls[s, 2], calls[s, 3], calls[s, 4], calls[s, 5]
            )
            begin, probe, code = calls[s, _BEGIN], calls[s, _PROBE], calls[s, _CODE]

        end = now
        if code == _STARTING:
            attempts += 1
            if attempts & 0xFFFF == 0:
                shared[1] = now
                if shared[0] or is_too_many(limits, attempts, arrived, in_flight):
                    return STOPPED if shared[0] else TOO_MANY
            probe = int(has_tripped(world, brakes))
            if probe and now < brakes.open_until:
                code = _SHORT_CIRCUITED
                counts[now // world.bucket, SHORT_CIRCUITS] += 1
            else:
                if probe:  # one attempt goes through to find out, and the others wait for it
                    brakes = Brakes(brakes.tokens, brakes.failures, now + world.breaker_pause)
                draw = service.random()
                code, end = admit(world, state, idle_at, starts, counts, now, plan.timeout, draw)

        over = code == _SHORT_CIRCUITED
        if not over and end != NEVER and (end == now or not has_brakes):
            brakes = after_result(world, rule, brakes, code, end, probe)
            over = stop_after(rule, plan, code) != Stop.NOT_YET or is_spent(world, brakes)
            if not over:
                elapsed = (end - begin + 999) // 1000
                plan = next_attempt(rule, plan, elapsed, jittered_wait(rule, plan, jitter.random()))
                over = too_late(rule, plan.start)
            if not over:
                code, end = _STARTING, end + 1000 * plan.wait
                if plan.number > limits.attempts_per_call:
                    return CALL_TOO_LONG
        if end >= len(counts) * world.bucket:
            return NEEDS_ROWS

        if over:
            row = end // world.bucket
            counts[row, SUCCESSES if code == OK else FAILURES] += 1
            if code == OK:
                counts[row, LATENCY] += end - begin
                latencies[row, int(math.log2(1 + (end - begin) / 1000) * BINS_PER_DOUBLING)] += 1
            if not is_new:
                in_flight -= 1
                free[in_flight] = s
                replace_top(events, in_flight, events[in_flight])
        else:
            calls[s, 0], calls[s, 1], calls[s, 2], calls[s, 3], calls[s, 4], calls[s, 5] = plan
            calls[s, _BEGIN], calls[s, _PROBE], calls[s, _CODE] = begin, probe, code
            if is_new:
                push(events, in_flight, end << bits | s)
                in_flight += 1
            else:
                replace_top(events, in_flight, end << bits | s)
