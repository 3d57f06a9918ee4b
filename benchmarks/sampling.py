"""rl.sample against google-api-core's Retry on a fake clock.

Both make calls to the same flaky server, clamp each timeout, and keep attempts, time and result.
"""

import random
from functools import partial
from statistics import mean
from types import SimpleNamespace
from unittest.mock import patch

from google.api_core import exceptions
from google.api_core.retry import Retry, if_exception_type, retry_base, retry_unary

import retrylab as rl
from benchmarks._timing import race

CASES = {
    "5 s example, 80% fail": ("total_5s", 0.8, 400),
    "60 s example, 95% fail": ("sixty_seconds", 0.95, 30),
    "4 s example, 20% fail": ("total_4s", 0.2, 100),
}


def api_core(settings: rl.RetrySettings, rate: float, latency_ms: int, n: int) -> list[tuple]:
    now = timeout = 0.0
    attempts = 0
    total, cap = settings.total_timeout_ms / 1000, settings.max_rpc_timeout_ms / 1000
    growth, speed = settings.rpc_timeout_multiplier, 1000 / latency_ms

    def sleep(seconds: float) -> None:
        nonlocal now
        now += seconds

    @Retry(
        if_exception_type(exceptions.ServiceUnavailable, exceptions.DeadlineExceeded),
        initial=settings.initial_retry_delay_ms / 1000,
        maximum=settings.max_retry_delay_ms / 1000,
        multiplier=settings.retry_delay_multiplier,
        timeout=total,
    )
    def call() -> None:
        nonlocal now, timeout, attempts
        allowed, latency = min(timeout, total - now), random.expovariate(speed)
        now, timeout = now + min(allowed, latency), min(timeout * growth, cap)
        attempts += 1
        if latency > allowed:
            raise exceptions.DeadlineExceeded("")
        if random.random() < rate:
            raise exceptions.ServiceUnavailable("")

    clock, results = SimpleNamespace(monotonic=lambda: now, sleep=sleep), []
    with patch.object(retry_base, "time", clock), patch.object(retry_unary, "time", clock):
        for _ in range(n):
            now, timeout, attempts = 0.0, settings.initial_rpc_timeout_ms / 1000, 0
            try:
                call()
                results.append((attempts, now, True))
            except exceptions.RetryError:
                results.append((attempts, now, False))
    return results


def main() -> None:
    for label, (example, rate, latency_ms) in CASES.items():
        settings, server = rl.guide(example).settings, rl.flaky(rate, f"{latency_ms}ms")
        theirs = mean(row[0] for row in api_core(settings, rate, latency_ms, 20_000))
        ours = rl.sample(settings, server, n=200_000).mean_attempts.value
        assert abs(ours / theirs - 1) < 0.03, "the two are not doing the same work"
        for n in (1000, 10_000, 100_000):
            fast, slow = race(
                partial(rl.sample, settings, server, n=n),
                partial(api_core, settings, rate, latency_ms, n),
                rounds=3,
            )
            print(f"{label}, {n:,} calls: {fast * 1e3:.2f} ms, {slow / fast:.0f}x")
