import asyncio
import concurrent.futures
import functools
import inspect
import logging
import os
import threading
import time

import pytest

import retrylab as rl
from retrylab.core.rule import retries_off
from tests.rpc.test_recorded import CASES
from tests.support import FIVE_SECONDS, python, server_of, settings_of

THRICE = rl.RetrySettings(max_attempts=3)


class Failure(Exception):
    pass


def code_of(error):
    return error.args[0]


def scripted(settings, script, asynchronous):
    def answer():
        attempt = rl.current_attempt()
        step = script[min(attempt.number, len(script)) - 1]
        return attempt.timeout, step.code, 1e9 if step == rl.hang() else step.latency_ms / 1000

    def call():
        timeout, code, latency = answer()
        time.sleep(min(timeout or latency, latency))
        if timeout and latency > timeout:
            raise Failure("DEADLINE_EXCEEDED")
        if code != "OK":
            raise Failure(code)

    async def call_async():
        _, code, latency = answer()
        await asyncio.sleep(latency)  # the decorator must do the cutting short
        if code != "OK":
            raise Failure(code)

    return rl.retry(settings, on=code_of)(call_async if asynchronous else call)


def is_made_safer(settings):
    total, timeout = settings.total_timeout_ms, settings.initial_rpc_timeout_ms
    if retries_off(settings.rule):
        return not total and (timeout or not settings.max_attempts)
    return total and not timeout


@pytest.mark.parametrize("asynchronous", [False, True])
def test_reproduces_gax_java_on_the_virtual_clock(asynchronous):
    cases = [case for case in CASES if not is_made_safer(settings_of(case))]
    assert len(cases) > 900
    with rl.virtual_clock() as clock:
        for case in cases:
            settings = settings_of(case).replace(jitter="none" if case["jitter"] is None else "gax")
            waits = case["jitter"] or []
            draws = (
                (w + 0.5) / max(d, 1) for w, d in zip(waits, settings.delays(60), strict=False)
            )
            clock.clock.draw = functools.partial(next, draws, 0)
            call = scripted(settings, server_of(case), asynchronous)
            with rl.record_calls() as traces:
                try:  # noqa: SIM105
                    clock.run(call()) if asynchronous else call()
                except (Failure, TimeoutError):
                    pass
            got = [
                {name: getattr(a, name) for name in case["attempts"][0]} for a in traces[0].attempts
            ]
            assert got == case["attempts"], case["id"]


def test_gives_up_with_the_last_real_error_and_a_trace_that_replays():
    call = scripted(FIVE_SECONDS, [rl.reply(14, "120ms"), rl.hang()], asynchronous=False)
    with rl.virtual_clock(), rl.record_calls() as traces, pytest.raises(Failure) as raised:
        call()
    [trace] = traces
    assert (raised.value.args, raised.value.__context__) == (("DEADLINE_EXCEEDED",), None)
    assert raised.value.__notes__ == [trace.stop_reason]
    assert rl.timeline(trace.settings, trace.server, waits=trace.waits) == trace
    assert rl.explore(trace).figure == rl.chart(trace)


@pytest.mark.parametrize(
    ("settings", "timeouts"),
    [
        (rl.RetrySettings(total_timeout="5s"), [5, 3, 1]),
        (rl.RetrySettings(max_attempts=2), [None, None]),
        (rl.RetrySettings(max_attempts=1, initial_rpc_timeout="3s", max_rpc_timeout="3s"), [3]),
    ],
)
def test_no_given_limit_is_ignored(settings, timeouts):
    seen = []

    @rl.retry(settings, on=Failure)
    def call():
        seen.append(rl.current_attempt().timeout)
        time.sleep(2)
        raise Failure

    with rl.virtual_clock(), pytest.raises(Failure):
        call()
    assert seen == timeouts


def failing(error, settings=THRICE, on=Exception):
    calls = []

    @rl.retry(settings, on=on)
    def call():
        calls.append(None)
        raise error

    with pytest.raises(type(error)):
        call()
    return len(calls)


@pytest.mark.parametrize(
    ("on", "attempts"),
    [
        (LookupError, 3),
        ((ValueError, KeyError), 3),
        (ValueError, 1),
        (lambda error: True, 3),
        (lambda error: None, 1),
        (lambda error: "unavailable", 3),
        (lambda error: 14, 3),
        (lambda error: rl.Code.NOT_FOUND, 1),
        (lambda error: "OK", 1),
        (rl.status_of, 1),
    ],
)
def test_on(on, attempts):
    assert failing(KeyError(), on=on) == attempts


def test_no_codes_means_no_retries_whatever_on_says():
    assert failing(KeyError(), THRICE.replace(retryable_codes=[])) == 1


@pytest.mark.parametrize(
    "error",
    [KeyboardInterrupt, SystemExit, asyncio.CancelledError, concurrent.futures.CancelledError],
)
def test_never_retried(error):
    assert failing(error(), on=BaseException) == 1


@pytest.mark.parametrize("disguised", [False, True])
def test_cancelling_a_task_stops_it(disguised):
    calls = []

    @rl.retry(FIVE_SECONDS, on=BaseException)
    async def call():
        calls.append(None)
        try:
            await asyncio.sleep(100)
        except asyncio.CancelledError:
            if disguised:
                raise ConnectionError from None
            raise

    with rl.virtual_clock() as clock, pytest.raises((TimeoutError, ConnectionError)):
        clock.run(asyncio.wait_for(call(), 1))
    assert (len(calls), clock.now_ms) == (1, 1000)


def test_an_async_attempt_is_cancelled_on_the_real_clock():
    @rl.retry(THRICE.replace(initial_rpc_timeout="10ms", max_rpc_timeout="10ms"), on=KeyError)
    async def call():
        if rl.current_attempt().number < 3:
            await asyncio.Event().wait()
        return rl.current_attempt()

    assert asyncio.run(call()) == (3, 0.01)


def test_a_sleep_that_overruns_the_total_ends_the_call(monkeypatch):
    now = time.monotonic()
    monkeypatch.setattr(
        time, "sleep", lambda _: monkeypatch.setattr(time, "monotonic", lambda: now + 60)
    )
    assert failing(KeyError(), FIVE_SECONDS) == 1


def test_the_wall_clock_is_not_used(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: pytest.fail("read the wall clock"))
    assert failing(KeyError(), THRICE.replace(total_timeout="1h")) == 3


def test_attempts_stay_apart_across_nesting_threads_and_tasks():
    meeting = threading.Barrier(2, timeout=60)

    @rl.retry(THRICE, on=KeyError)
    def until(number, meet=False):
        if rl.current_attempt().number < number:
            raise KeyError
        if meet:
            meeting.wait()
            assert until(1) == 1
        return rl.current_attempt().number

    @rl.retry(THRICE, on=KeyError)
    async def until_async(number):
        await asyncio.sleep(0)
        if rl.current_attempt().number < number:
            raise KeyError
        return rl.current_attempt().number

    async def together():
        return await asyncio.gather(*map(until_async, (3, 1, 2)))

    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        assert list(pool.map(until, (2, 3), (True, True))) == [2, 3]
    assert asyncio.run(together()) == [3, 1, 2]
    with pytest.raises(RuntimeError, match="only inside"):
        rl.current_attempt()


def test_methods_keep_their_signatures():
    retry = rl.retry(THRICE, on=KeyError)

    class Shop:
        @retry
        async def price(self, item: str, *, each: bool = True) -> int:
            """Cents."""
            return 5

        @retry
        @classmethod
        def name(cls):
            return cls.__name__

    assert str(inspect.signature(Shop().price)) == "(item: str, *, each: bool = True) -> int"
    assert (Shop.price.__doc__, inspect.iscoroutinefunction(Shop.price)) == ("Cents.", True)
    assert (asyncio.run(Shop().price("tea")), Shop.name()) == (5, "Shop")


def test_logs_leave_out_arguments_and_messages(caplog):
    def login(password):
        raise KeyError(password)

    with caplog.at_level(logging.INFO), pytest.raises(KeyError):
        rl.retry(THRICE, on=KeyError)(functools.partial(login, "hunter2"))()
    assert caplog.messages == [
        f"partial: attempt {n} failed with KeyError. Retrying in 0 ms." for n in (1, 2)
    ]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_workers_draw_different_waits_and_load_nothing_heavy():
    script = """
import os, random, sys, time
import retrylab as rl
time.sleep = lambda seconds: os.write(1, f"{seconds}\\n".encode())
settings = rl.RetrySettings(initial_retry_delay="30d", max_retry_delay="30d", max_attempts=2)
call = rl.retry(settings, on=KeyError)(lambda: {2: 0}[rl.current_attempt().number])
for _ in range(3):
    if os.fork() == 0:
        random.seed(1)
        os._exit(call())
    os.wait()
assert not {"numpy", "pandas", "asyncio", "grpc", "greenlet"} & set(sys.modules)
"""
    assert len(set(python("-c", script).stdout.split())) == 3


def test_runs_on_the_clock_of_deliver():
    call = scripted(FIVE_SECONDS.replace(jitter="none"), [rl.hang()], asynchronous=False)
    assert rl.deliver(lambda event: call(), rl.EventPolicy.gen2()).history(0)[0].end_ms == 4700


def generator():
    yield


async def async_generator():
    yield


def test_misuse_is_refused():
    retry = rl.retry(THRICE, on=KeyError)
    for function in (generator, async_generator, functools.partial(generator)):
        with pytest.raises(TypeError, match="generator"):
            retry(function)
    with pytest.raises(ValueError, match="neither total_timeout nor max_attempts"):
        rl.retry(rl.RetrySettings(), on=KeyError)
    with pytest.raises(TypeError, match="on must be exception classes"):
        rl.retry(THRICE, on="UNAVAILABLE")
    with pytest.raises(TypeError, match="returns a coroutine"):
        retry(lambda: asyncio.sleep(0))()

    async def on_a_real_loop():
        with rl.virtual_clock():
            await retry(asyncio.sleep)(1)

    with pytest.raises(RuntimeError, match=r"clock\.run"):
        asyncio.run(on_a_real_loop())
