"""The overhead of @rl.retry against google-api-core, tenacity, stamina and backoff.

All have backoff, jitter and a time limit, and sleeping is stubbed out. In the last case the peers
get the per-attempt `asyncio.timeout` that retrylab has built in.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from unittest.mock import patch

import backoff
import stamina
import tenacity
from google.api_core.retry import AsyncRetry, Retry, if_exception_type

import retrylab as rl
from benchmarks._timing import race

CALLS = 3000
DELAYS = rl.RetrySettings(
    initial_retry_delay="1ms", retry_delay_multiplier=2, max_retry_delay="4ms", max_attempts=10
)


def peers(asynchronous: bool) -> dict[str, Callable]:
    core = AsyncRetry if asynchronous else Retry
    return {
        "google-api-core": core(if_exception_type(KeyError), 0.001, 0.004, 2, timeout=60),
        "tenacity": tenacity.retry(
            retry=tenacity.retry_if_exception_type(KeyError),
            wait=tenacity.wait_random_exponential(0.001, 0.004),
            stop=tenacity.stop_before_delay(60),
        ),
        "stamina": stamina.retry(on=KeyError, timeout=60, wait_initial=0.001, wait_max=0.004),
        "backoff": backoff.on_exception(backoff.expo, KeyError, max_time=60, logger=None),
    }


def work(failures: int) -> Callable[[], None]:
    outcomes = cycle([False] * failures + [True])

    def function() -> None:
        if not next(outcomes):
            raise KeyError

    return function


def as_coroutine(function: Callable[[], None], timeout: bool = False) -> Callable:
    async def plain() -> None:
        function()

    async def limited() -> None:
        async with asyncio.timeout(60):
            function()

    return limited if timeout else plain


def repeat(function: Callable) -> None:
    for _ in range(CALLS):
        function()


def repeat_async(function: Callable) -> None:
    async def calls() -> None:
        for _ in range(CALLS):
            await function()

    asyncio.run(calls())


async def no_sleep(_: float) -> None:
    pass


def compare(label: str, failures: int, asynchronous: bool, timeout: bool = False) -> None:
    shape = as_coroutine if asynchronous else lambda function, _=None: function
    settings = DELAYS.replace(total_timeout="60s") if timeout or not asynchronous else DELAYS
    functions = {
        "bare": shape(work(0)),
        "retrylab": rl.retry(settings, on=KeyError)(shape(work(failures))),
    }
    for name, decorate in peers(asynchronous).items():
        functions[name] = decorate(shape(work(failures), timeout))
    run = repeat_async if asynchronous else repeat
    bare, *seconds = race(*(partial(run, function) for function in functions.values()), rounds=7)
    ours, *theirs = ((total - bare) / CALLS / max(failures, 1) for total in seconds)
    ratios = ", ".join(f"{n} {t / ours:.1f}x" for n, t in zip(peers(False), theirs, strict=True))
    print(f"{label}: {ours * 1e6:.2f} us; {ratios}")


def main() -> None:
    stamina.instrumentation.set_on_retry_hooks([])
    logging.disable()
    with patch.object(time, "sleep", lambda _: None), patch.object(asyncio, "sleep", no_sleep):
        compare("success", 0, False)
        compare("each retry", 4, False)
        compare("async success", 0, True)
        compare("async, each retry", 4, True)
        compare("async success with a timeout", 0, True, timeout=True)
    logging.disable(logging.NOTSET)
