"""Locks and other names for `time.sleep`, wherever a handler keeps them."""

import sys
import threading
import time
from functools import partial

import pytest
from google.api_core import exceptions, retry

import retrylab as rl
from tests.events.test_clock import POLICY, took


class Gate:
    shared = threading.Lock()

    def __init__(self):
        self.own = threading.Lock()

    def __call__(self, event):
        hold(self.own)

    def method(self, event):
        hold(self.shared)


def hold(lock):
    assert lock.acquire(blocking=False), "waiting here would be a deadlock"
    time.sleep(1)
    lock.release()


def in_a_closure():
    lock = threading.Lock()
    return rl.discard_on(KeyError)(lambda event: hold(lock))


def in_an_argument():
    return partial(lambda gate, event: gate(event), Gate())


@pytest.mark.parametrize("make", [Gate, lambda: Gate().method, in_a_closure, in_an_argument])
def test_overlapping_deliveries_get_past_a_lock(make):
    assert took(make(), events=2) == [1000, 1000]
    assert type(Gate.shared) is type(threading.Lock())


def test_a_helper_module_with_a_lock_and_a_sleep_of_its_own(tmp_path, monkeypatch):
    (tmp_path / "helper.py").write_text(
        "import threading\nfrom time import sleep as nap\nlock = threading.Lock()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    helper = __import__("helper")
    del sys.modules["helper"]
    lock = helper.lock
    assert took(lambda event: (hold(helper.lock), helper.nap(0.5)), events=2) == [1500, 1500]
    assert (helper.lock, helper.nap) == (lock, time.sleep)


def test_a_condition_keeps_its_lock():
    gate = Gate()
    gate.changed = threading.Condition(gate.own)

    def handler(event):
        with gate.own:
            gate.changed.notify_all()

    assert took(handler) == [0]


def test_a_google_client_inside_a_handler_gives_up_on_time():
    @retry.Retry(initial=10, maximum=10, timeout=120)
    def handler(event):
        raise exceptions.ServiceUnavailable("down")

    run = rl.deliver(handler, POLICY)
    assert type(run.errors[0]) is exceptions.RetryError
    assert 110_000 <= run.deliveries.end_ms[0] <= 121_000
    assert retry.retry_base.time is time
