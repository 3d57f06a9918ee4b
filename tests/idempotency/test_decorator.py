import asyncio
import time
from dataclasses import replace
from decimal import Decimal

import functions_framework
import pytest
from firebase_functions import firestore_fn, pubsub_fn
from functions_framework import aio

import retrylab as rl
from retrylab.idempotency.decorator import InProgress, PayloadMismatch
from retrylab.practice import Payments

EVENT = rl.Event("1", data={"a": 1, "b": 2})
POLICY = rl.EventPolicy.subscription(min_backoff="10s", max_delivery_attempts=7)


@pytest.fixture
def store():
    return rl.SQLiteStore(":memory:")


def counted(store, result=None, name="h", **options):
    calls = []

    @rl.idempotent(store, name=name, **options)
    def handler(*args, **kwargs):
        calls.append(None)
        return result

    return handler, calls


@pytest.mark.parametrize("result", [None, "None", ("", 204), {1: b"x", "s": {2.5}}, False])
def test_the_result_is_replayed_as_it_was(store, result):
    handler, calls = counted(store, result)
    assert [handler(EVENT), handler(event=EVENT)] == [result, result]
    assert len(calls) == 1


def test_a_result_that_cannot_be_stored_is_still_not_repeated(store, caplog):
    handler, calls = counted(store, Decimal(1))
    assert [handler(EVENT), handler(EVENT), len(calls)] == [1, None, 1]
    assert "Decimal cannot be stored" in caplog.text


def test_the_key_is_handler_source_and_id(store):
    (first, calls), (second, other_calls) = counted(store), counted(store, name="other")
    for event in (EVENT, replace(EVENT, id="2"), replace(EVENT, source="x"), EVENT):
        first(event)
    second(EVENT)
    assert (len(calls), len(other_calls)) == (3, 1)


def test_the_same_key_with_other_data_is_refused(store):
    handler, calls = counted(store)
    handler(EVENT)
    handler(replace(EVENT, data={"b": 2, "a": 1}, delivery_attempt=3))
    with pytest.raises(PayloadMismatch):
        handler(replace(EVENT, data={"a": 2}))
    assert len(calls) == 1


def test_a_key_of_ones_own_works_on_any_function(store):
    class Shop:
        @rl.idempotent(store, key=lambda self, order, details: order)
        def pay(self, order, details):
            return time.time_ns()

    details = {1: Decimal(4), "tags": {"a", "b"}}
    assert Shop().pay(1, details) == Shop().pay(order=1, details=details)
    with pytest.raises(PayloadMismatch):
        Shop().pay(1, {})
    with pytest.raises(ValueError, match="key returned None"):
        Shop().pay(None, {})


def test_other_arguments_count_as_data_unless_they_are_not_data(store):
    handler, calls = counted(store)
    handler("ann", object(), EVENT)
    handler("ann", object(), EVENT)
    with pytest.raises(PayloadMismatch):
        handler("bob", object(), EVENT)

    @rl.idempotent(store, key=lambda order, *_: order)
    def pay(order, connection, currency="EUR"):
        calls.append(None)

    pay(1, object())
    pay(1, object(), "EUR")
    assert len(calls) == 2


def shapes(decorate, work):
    def plain(event):
        return work()

    def background(data, context):
        return work()

    async def coroutine(event):
        return work()

    return {
        "event": decorate(plain),
        "async": decorate(coroutine),
        "gen 1": decorate(background),
        "cloud event": functions_framework.cloud_event(decorate(plain)),
        "http": functions_framework.http(decorate(plain)),
        "async http": aio.http(decorate(coroutine)),
        "firebase pubsub": pubsub_fn.on_message_published(topic="t")(decorate(plain)),
        "firebase firestore": firestore_fn.on_document_created(document="a/{b}")(decorate(plain)),
    }


@pytest.mark.parametrize("shape", shapes(lambda f: f, None))
def test_seven_invocations_send_one_mail(store, shape):
    mails = []
    handler = shapes(rl.idempotent(store), lambda: mails.append(1) or ("", 204))[shape]
    run = rl.deliver(handler, POLICY, lost_ack_rate=1)
    assert (run.invocations, run.errors, len(mails)) == (7, [], 1)


@pytest.mark.parametrize("answer", [("later", 503), ("later", "429 Slow down"), None])
def test_an_http_failure_is_not_recorded_as_done(store, answer):
    answers = [answer, ("", 204)]
    handler = shapes(rl.idempotent(store), lambda: answers.pop(0))["http"]
    assert rl.deliver(handler, POLICY).fates == "1 acknowledged"
    assert answers == []


@pytest.mark.parametrize("shape", ["event", "gen 1", "cloud event", "http", "firebase pubsub"])
def test_a_business_key_recognises_a_dead_letter(store, shape):
    done = []
    handler = shapes(rl.idempotent(store, key=lambda *_: 17), lambda: done.append(1) or "")[shape]
    letters = rl.deliver(handler, POLICY, lost_ack_rate=1).dead_letters
    assert (rl.deliver(handler, POLICY, letters).fates, done) == ("1 acknowledged", [1])


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt, asyncio.CancelledError])
def test_an_exception_releases_the_claim(store, error):
    errors = [error]

    @rl.idempotent(store)
    def handler(event):
        if errors:
            raise errors.pop()
        return "done"

    with pytest.raises(error):
        handler(EVENT)
    assert handler(EVENT) == "done"


def test_a_duplicate_in_flight_raises(store):
    @rl.idempotent(store)
    async def handler(event):
        await asyncio.sleep(0)
        return "done"

    async def both():
        return await asyncio.gather(handler(EVENT), handler(EVENT), return_exceptions=True)

    first, second = asyncio.run(both())
    assert (first, type(second)) == ("done", InProgress)


def test_a_lease_frees_the_claim_of_a_killed_worker(store):
    effects = []

    @rl.idempotent(store, lease="30s")
    def handler(event):
        time.sleep(5)
        effects.append(event.delivery_attempt)
        time.sleep(100 if event.delivery_attempt == 1 else 0)

    policy = POLICY.replace(ack_deadline="30s", min_backoff="30s").assuming(overrun=0)
    assert list(rl.deliver(handler, policy).deliveries.start_ms) == [0, 60_000]
    assert effects == [1, 2]  # the effect is repeated: no record can prevent that


@pytest.mark.parametrize(("key", "charges"), [(None, 2), ("withdrawal-1", 1)])
def test_a_kill_between_effect_and_record_repeats_it_unless_the_api_has_a_key(store, key, charges):
    bank, hangs = Payments(), iter([3600, 0])

    @rl.idempotent(store, lease="30s")
    def withdraw(event):
        time.sleep(5)
        bank.charge(1, 40, key=key)
        time.sleep(next(hangs))

    policy = rl.EventPolicy.subscription(ack_deadline="30s", min_backoff="30s")
    run = rl.deliver(withdraw, policy.assuming(overrun=0))
    assert (list(run.deliveries.start_ms), len(bank.charges)) == ([0, 60_000], charges)


@pytest.mark.parametrize("late_worker_fails", [False, True])
def test_a_worker_that_lost_its_lease_cannot_touch_its_successor(store, late_worker_fails):
    @rl.idempotent(store, lease="15s", keep="36500d")
    def handler(event):
        if event.delivery_attempt == 1:
            time.sleep(100)
            assert not late_worker_fails
        return event.delivery_attempt

    rl.deliver(handler, POLICY, EVENT)
    assert handler(EVENT) == 2


def test_records_outlive_the_longest_window_and_can_be_purged(store):
    handler, calls = counted(store)
    purged = []

    def story(event):
        for days in (31, 2):
            handler(event)
            time.sleep(days * 86_400)
            purged.append(store.purge())
        handler(event)

    rl.deliver(story, rl.EventPolicy.gen2().assuming(overrun="40d"))
    assert (purged, len(calls)) == ([0, 1], 2)


def test_misuse_is_named(store):
    with pytest.raises(TypeError, match="store must be a store"):
        rl.idempotent(print)
    with pytest.raises(ValueError, match="Give name="):
        rl.idempotent(store)(lambda event: None)
    with pytest.raises(TypeError, match=r"It needs an rl\.Event"):
        counted(store)[0]("text")
