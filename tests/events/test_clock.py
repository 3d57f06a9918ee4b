"""What a handler sees of time, and what everything else goes on seeing."""

import asyncio
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from time import sleep as nap

import pytest

import retrylab as rl
from retrylab.virtual.clock import EPOCH

POLICY = rl.EventPolicy.gen2(timeout="9min")
REAL_SLEEP = time.sleep


def took(handler, **options):
    run = rl.deliver(handler, POLICY, **options)
    assert run.errors == []
    return list(run.deliveries.end_ms - run.deliveries.start_ms)


def assert_real_time():
    assert time.time() > EPOCH.timestamp() + 86_400 * 30
    assert time.sleep is nap is REAL_SLEEP
    assert type(time.sleep).__name__ == "builtin_function_or_method"


def test_sleeping_moves_the_wall_clock_but_not_the_monotonic_one():
    def handler(event):
        started = time.monotonic()
        assert datetime.now(UTC) == EPOCH == event.time
        time.sleep(200)
        nap(100.5)
        assert time.time() == EPOCH.timestamp() + 300.5
        assert time.monotonic() - started < 100

    assert took(handler) == [300_500]
    assert_real_time()


async def concurrent_sleeps(event):
    await asyncio.gather(asyncio.sleep(100), asyncio.sleep(120))
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asyncio.Event().wait(), 30)
    await asyncio.to_thread(time.sleep, 1)
    time.sleep(2)


def test_asyncio_runs_on_the_clock():
    assert took(concurrent_sleeps, events=1500) == [153_000] * 1500


def test_a_plain_handler_may_run_its_own_loop():
    assert took(lambda event: asyncio.run(concurrent_sleeps(event)), events=2) == [153_000] * 2


def test_works_inside_a_running_loop_as_in_jupyter():
    async def cell():
        loop = asyncio.get_running_loop()
        assert took(concurrent_sleeps, events=2) == [153_000] * 2
        await asyncio.sleep(0)
        return asyncio.get_running_loop() is loop

    assert asyncio.run(cell())


def test_an_await_that_never_ends_times_out_and_is_cleaned_up():
    cleaned = []

    async def hangs(event):
        try:
            await asyncio.Event().wait()
        finally:
            cleaned.append(True)

    assert list(rl.deliver(hangs, POLICY).deliveries.result) == ["timeout"]
    assert cleaned == [True]


def test_real_sockets_work_and_take_no_virtual_time():
    async def echo(event):
        left, right = socket.socketpair()
        with left, right:
            left.setblocking(False)
            threading.Timer(0.05, right.send, [b"x"]).start()
            assert await asyncio.wait_for(asyncio.get_running_loop().sock_recv(left, 1), 60) == b"x"

    assert took(echo) == [0]


def test_other_threads_keep_real_time():
    def elsewhere():
        started = time.monotonic()
        time.sleep(0.02)
        return time.time(), time.monotonic() - started

    def handler(event):
        with ThreadPoolExecutor() as pool:
            now, slept = pool.submit(elsewhere).result()
        assert now >= before
        assert slept >= 0.015

    before = time.time()
    assert took(handler) == [0]


def test_runs_in_two_threads_do_not_mix():
    def run(seconds):
        return took(lambda event: time.sleep(seconds), events=300)

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(run, [1, 2])) == [[1000] * 300, [2000] * 300]
    assert_real_time()


def test_an_interrupt_stops_the_run_and_restores_everything():
    unwound = []

    def handler(event):
        try:
            time.sleep(10 if event.id == "2" else 20)
        finally:
            unwound.append(event.id)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rl.deliver(handler, POLICY, 3)
    assert unwound == ["2", "1", "3"]
    assert_real_time()


def test_a_negative_sleep_is_the_usual_error():
    [error] = rl.deliver(lambda event: time.sleep(-1), POLICY).errors
    assert isinstance(error, ValueError)
