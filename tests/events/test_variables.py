"""Locks and other names for `time.sleep`, wherever a handler keeps them."""

import sys
import threading
import time
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace

import pytest
from google.api_core import exceptions, retry

import retrylab as rl
from tests.events.test_clock import POLICY, took
from tests.support import python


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


@dataclass(slots=True, frozen=True)
class Slotted:
    lock: object = field(default_factory=threading.Lock)

    def method(self, event):
        hold(self.lock)


def in_a_namespace():
    state = SimpleNamespace(lock=threading.Lock())
    return lambda event: hold(state.lock)


@pytest.mark.parametrize(
    "make",
    [
        Gate,
        lambda: Gate().method,
        lambda: Slotted().method,
        in_a_closure,
        in_an_argument,
        in_a_namespace,
    ],
)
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
    assert type(time.monotonic) is type(len)


def test_a_retry_library_that_the_handler_imports_gives_up_on_time():
    program = """
import retrylab as rl
def handler(event):
    from google.api_core.retry import Retry
    Retry(lambda _: True, initial=10, maximum=10, timeout=40)(lambda: 1 / 0)()
print(rl.deliver(handler, rl.EventPolicy.gen2()).deliveries.end_ms[0])
"""
    assert 30_000 <= float(python("-c", program).stdout) <= 41_000


def test_a_run_under_a_mocked_sleep_does_not_spoil_the_next():
    program = """
import time, unittest.mock, retrylab as rl
for context in (unittest.mock.patch("time.sleep"), unittest.mock.MagicMock()):
    with context:
        print(rl.deliver(lambda _: time.sleep(2), rl.EventPolicy.gen2()).deliveries.end_ms[0])
"""
    assert list(map(float, python("-c", program).stdout.split())) == [0, 2000]


def test_a_sleep_kept_in_a_class_does_not_become_a_method():
    class Client:
        nap, rest = time.sleep, staticmethod(time.sleep)

        def __call__(self, event):
            self.nap(0.3)
            self.rest(0.2)

    assert took(Client()) == [500]


def test_the_search_runs_none_of_the_users_code():
    class ReadOnly(type):
        def __setattr__(cls, name, value):
            raise AssertionError

    class Proxy(metaclass=ReadOnly):
        __slots__ = ("unset",)
        lock = threading.Lock()

        def __getattribute__(self, name):
            raise AssertionError

    proxy = Proxy()
    assert took(lambda event: hold(type(proxy).lock), events=2) == [1000, 1000]


def test_a_stand_in_is_still_the_lock_for_real_threads():
    gate, seen = Gate(), []
    real = gate.own

    def handler(event):
        with gate.own:
            seen.extend([gate.own, gate.own.locked(), real.acquire(blocking=False)])
            threading.Condition(gate.own).notify()

    assert took(handler) == [0]
    assert seen[1:] == [True, False]
    with real:
        assert not seen[0].acquire(blocking=False)  # even one that is kept after the run


def test_a_run_leaves_locks_open_and_keeps_the_handlers_own_assignments():
    gate = Gate()
    real = gate.own

    def handler(event):
        assert gate.own.acquire(timeout=1), "the first event's lock blocks the second"
        if event.id == "2":
            gate.own = None

    assert took(handler, events=2) == [0, 0]
    assert (gate.own, real.locked()) == (None, False)
