"""`storm`: check the arguments, find room for the run, and keep it interruptible."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiled import compiled
from ..core import rule as rule_module
from ..core.checks import instance, real_number, whole_number
from ..core.durations import UNIT_MS, Duration, as_text, to_ms
from ..core.outage import OutageLike, to_outage
from ..core.settings import MOST_ATTEMPTS, RetrySettings
from ..progress import progress
from ..randomness import Stream, generator, settle_seed
from ..rpc.bounds import bounds
from ..rpc.servers import reply
from ..rpc.timeline import too_many_attempts
from . import brakes, engine, heap, server
from . import world as world_module
from .engine import Limits
from .result import Storm
from .world import BINS, COUNTS, World

MOST_ATTEMPTS_IN_ALL = 200_000_000
MOST_BUCKETS = 100_000
_MOST_SLOT_BITS = 22  # four million calls in flight; the other 41 bits hold 25 days of µs
_LONGEST = 24 * UNIT_MS["d"]
Rates = float | Sequence[tuple[Duration, float]]


def storm(
    settings: RetrySettings,
    *,
    arrival_rate: Rates = 0,
    herd: int = 0,
    workers: int = 10,
    service_time: Duration = "100ms",
    queue_limit: int = 200,
    duration: Duration = "60s",
    outage: OutageLike = None,
    quota: int | None = None,
    retry_budget: tuple[float, float] | None = None,
    breaker: tuple[int, Duration] | None = None,
    drop_expired: bool = False,
    bucket: Duration = "1s",
    seed: int | None = None,
) -> Storm:
    """Many clients with the same settings, against one server with a queue.

    arrival_rate   New calls per second, at random; or steps, such as [(0, 280), ("60s", 140)].
    herd           Calls that all begin at time 0.
    service_time   The mean of an exponential time. The server works on after a client has left.
    queue_limit    How many requests can wait. A full queue answers UNAVAILABLE at once.
    duration       When arrivals stop. Calls in flight then finish.
    outage         (start, length). Work that starts in it stalls until it ends.
    quota          Requests per second. Others get RESOURCE_EXHAUSTED at once.
    retry_budget   gRPC's (maxTokens, tokenRatio), in one bucket for all clients.
    breaker        (failures in a row, pause). While it is open, calls fail in the client.
    drop_expired   The server skips a request whose client has already timed out.
    bucket         The length of a row in the results.
    """
    arguments = dict(locals(), seed=settle_seed(seed))
    rule = instance("settings", arguments.pop("settings"), RetrySettings).rule
    down = to_outage("outage", outage)
    tokens, ratio = _pair("retry_budget", retry_budget, "(10, 0.1)") or (None, None)
    failures, pause = _pair("breaker", breaker, '(20, "5s")') or (None, None)
    world = World(
        herd=whole_number("herd", herd, 0, 2**_MOST_SLOT_BITS),
        duration=1000 * to_ms("duration", duration, 1, _LONGEST),
        workers=whole_number("workers", workers, 1, 10**6),
        service=1000.0 * to_ms("service_time", service_time, 0, UNIT_MS["h"]),
        queue_limit=whole_number("queue_limit", queue_limit, 0, 10**7),
        outage_start=1000 * down.start_ms,
        outage_end=1000 * down.end_ms,
        quota=0 if quota is None else whole_number("quota", quota, 1, 10**9),
        max_tokens=_thousandths("retry_budget's maxTokens", tokens),
        token_ratio=_thousandths("retry_budget's tokenRatio", ratio),
        breaker_failures=whole_number("breaker's failures", failures, 1, 10**9) if breaker else 0,
        breaker_pause=1000 * to_ms("breaker's pause", pause) if breaker else 0,
        drop_expired=instance("drop_expired", drop_expired, bool),
        bucket=1000 * to_ms("bucket", bucket, 1, _LONGEST),
    )
    steps = _steps(arrival_rate, world.duration)
    calls = herd + float(np.diff(steps[:, 0], prepend=0) @ steps[:, 1])
    if calls == 0:
        raise ValueError("No calls arrive. Set arrival_rate or herd.")
    if calls > MOST_ATTEMPTS_IN_ALL:
        raise _too_many()
    failure = reply(min(settings.retryable_codes - {"OK"}, default="OK"), "1ms")
    if_failing = float(bounds(settings, failure).fewest_attempts)
    limits = Limits(MOST_ATTEMPTS_IN_ALL, MOST_ATTEMPTS, calls, if_failing)

    run = compiled(engine.run, rule_module, world_module, heap, server, brakes, engine)
    most_rows = min(MOST_BUCKETS, 1000 * _LONGEST // world.bucket)
    rows = (world.duration + 120_000_000) // world.bucket + 1
    slot_bits = min(max(herd, 4096).bit_length(), _MOST_SLOT_BITS)
    while world.duration <= most_rows * world.bucket:
        rows = min(rows, most_rows)
        counts = np.zeros((rows, len(COUNTS)), np.int64)
        latencies = np.zeros((rows, BINS), np.int32)
        streams = [
            generator(arguments["seed"], s)
            for s in (Stream.ARRIVALS, Stream.SERVICE, Stream.JITTER)
        ]
        given = rule, world, limits, steps, *streams, counts, latencies, slot_bits
        ending = _interruptible(run, given, world.duration, calls * if_failing)
        # A run that outgrows its arrays is repeated, on the same seed, in larger ones.
        if ending == engine.FINISHED:
            return Storm(settings, arguments, world, counts, latencies)
        if ending == engine.CALL_TOO_LONG:
            raise too_many_attempts(MOST_ATTEMPTS)
        if ending == engine.NEEDS_SLOTS and slot_bits < _MOST_SLOT_BITS:
            slot_bits = min(slot_bits + 3, _MOST_SLOT_BITS)
        elif ending != engine.NEEDS_ROWS:
            raise _too_many()
        elif rows == most_rows:
            break
        else:
            rows *= 8
    raise ValueError(
        f"The run, with the calls that outlast duration, goes on past {MOST_BUCKETS:,} buckets of "
        f"{as_text(world.bucket // 1000)} or 24 days. Raise bucket, or shorten the run."
    )


def _too_many() -> ValueError:
    return ValueError(
        f"This run is on course for over {MOST_ATTEMPTS_IN_ALL:,} attempts, or over "
        f"{2**_MOST_SLOT_BITS:,} in flight. Lower arrival_rate, herd, duration or max_attempts."
    )


def _interruptible(run: Callable[..., int], given: tuple[Any, ...], until: int, size: float) -> int:
    """Compiled code does not see Ctrl-C, so a run that may be long gets a thread of its own."""
    shared = np.zeros(2, np.int64)
    if size < 5_000_000 or threading.current_thread() is not threading.main_thread():
        return run(*given, shared)
    with ThreadPoolExecutor(1) as pool, progress(total=until // 10**6, unit=" virtual s") as bar:
        job = pool.submit(run, *given, shared)
        try:
            while not wait([job], timeout=0.1).done:
                bar.update(min(shared[1], until) // 10**6 - bar.n)
        finally:
            shared[0] = True
        return job.result()


def _pair(field: str, value: Any, example: str) -> Any:
    if value is not None and not (isinstance(value, tuple | list) and len(value) == 2):
        raise TypeError(f"{field} must be a pair such as {example}, not {brief(value)}.")
    return value


def _thousandths(field: str, value: float | None) -> int:
    return 0 if value is None else round(1000 * real_number(field, value, 0.001, 1000))


def _steps(rates: Rates, duration: int) -> NDArray[np.float64]:
    """Rows of (until, rate), in µs and per µs."""
    given = rates if isinstance(rates, list | tuple) else [(0, rates)]
    pairs = [_pair("each step of arrival_rate", step or (), '("60s", 140)') for step in given]
    starts = [1000 * to_ms("a step's start", start) for start, _ in pairs]
    if starts != sorted(set(starts)):
        raise ValueError("The steps of arrival_rate must be in order of time.")
    per_us = [0, *(real_number("arrival_rate", rate, 0, 10**12) / 1e6 for _, rate in pairs)]
    return np.column_stack([np.minimum([*starts, duration], duration), per_us]).astype(np.float64)
