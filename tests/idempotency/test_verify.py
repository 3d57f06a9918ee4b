import asyncio
import contextlib
import math
import threading
import time
import uuid

import functions_framework
import pytest

import retrylab as rl
from retrylab.practice import Database
from tests.idempotency import handlers
from tests.idempotency.handlers import EXPECTED, db, mailer, payments


@pytest.mark.parametrize(("handler", "options", "status", "faults"), EXPECTED)
def test_expected_verdicts(handler, options, status, faults):
    threads = threading.active_count()
    verdict = rl.verify(handler, **options)
    assert (verdict.status, verdict.faults, bool(verdict)) == (status, faults, status == "holds")
    assert rl.verify(handler, **options) == verdict
    assert threading.active_count() == threads
    assert (payments.charges, mailer.sent, db.execute("SELECT * FROM seen")) == ([], [], [])


def test_a_counterexample_reads_as_numbered_steps():
    with pytest.raises(AssertionError) as failure:
        rl.verify(handlers.record_then_act).assert_holds()
    assert str(failure.value).splitlines() == [
        "Effect lost after a crash: the charge happened 0 times, not once.",
        "  1. Delivery 1: begins",
        "  2. Delivery 1: INSERT seen → 1 row (database)",
        "  3. Delivery 1: crashes",
        "  4. Delivery 2: begins, at 10 s",
        "  5. Delivery 2: INSERT seen → no rows (database)",
        "  6. Delivery 2: acknowledges",
    ]


def test_the_decorated_mail_is_doubled_only_by_a_crash_before_its_record():
    texts = [step.text for step in rl.verify(handlers.decorated_mail).steps]
    assert texts[2:4] == ["send the mail", "crashes"]
    assert any("after the lease ran out" in text for text in texts)


def test_every_interleaving_of_two_deliveries_is_tried():
    order, seen, started = [], set(), []
    step = rl.effect(order.append)

    def handler(event):
        started.append(None)
        me = len(started)
        for _ in range(4):
            step(me)

    def collect():
        if order.count(1) == order.count(2) == 4:
            seen.add(tuple(order))
        return True

    assert rl.verify(handler, collect, faults=1, setup=lambda: [order.clear(), started.clear()])
    assert len(seen) == math.comb(8, 4)


def test_a_crashed_delivery_cannot_tidy_up():
    def tidy(event):
        if handlers.record(event):
            try:
                payments.charge(17, 40, key=event.id)
            except BaseException:
                db.execute("DELETE FROM seen")
                raise

    assert rl.verify(tidy, window="24h").status == "lost"


def test_swallowing_the_crash_does_not_revive_it():
    def stubborn(event):
        with contextlib.suppress(BaseException):
            handlers.write_and_record_in_a_transaction(event)

    assert rl.verify(stubborn)


def test_a_transaction_does_not_cover_an_outside_effect():
    def handler(event):
        with db.transaction():
            if handlers.record(event):
                mailer.send("Welcome")

    assert rl.verify(handler).status == "duplicate"


def test_a_lease_that_runs_out_under_a_live_worker_is_found():
    @rl.idempotent(rl.SQLiteStore(":memory:"), lease="60s")
    def handler(event):
        handlers.check_then_write(event)

    assert rl.verify(handler, faults=1)
    assert rl.verify(handler).faults == ("an overlap", "the lease running out")


def test_a_lock_with_no_lease_loses_the_event():
    def handler(event):
        if not handlers.record(event):
            raise RuntimeError("locked")
        handlers.repeatable_write(event)
        db.execute("DELETE FROM seen")

    assert rl.verify(handler).faults == ("a crash",)


def test_a_time_limit_in_the_handlers_own_code_is_tried():
    cache = Database("CREATE TABLE seen (at REAL); CREATE TABLE work (n)")

    def handler(event):
        with cache.transaction():
            if not cache.execute("SELECT 1 FROM seen WHERE at > ?", time.time() - 3600):
                cache.execute("INSERT INTO seen VALUES (?)", time.time())
                cache.execute("INSERT INTO work VALUES (1)")

    assert rl.verify(handler, window="1h")
    assert rl.verify(handler).status == "duplicate"


def test_timestamps_and_random_ids_are_not_mistaken_for_duplicates():
    log = Database("CREATE TABLE sales (event PRIMARY KEY, id, at)")

    def handler(event):
        log.execute(f"{verb} INTO sales VALUES (?, ?, ?)", event.id, str(uuid.uuid4()), time.time())

    verb = "INSERT OR IGNORE"
    assert rl.verify(handler)
    verb = "REPLACE"  # a count could be hiding in a column that cannot be compared
    assert "Give a rule" in rl.verify(handler).reason


def test_databases_with_the_same_table_are_kept_apart():
    first, second = (Database("CREATE TABLE t (n); INSERT INTO t VALUES (0)") for _ in range(2))

    def handler(event):
        first.execute("UPDATE t SET n = n + 1")
        second.execute("UPDATE t SET n = 1")

    assert rl.verify(handler).status == "duplicate"


def test_a_key_that_goes_by_the_date_is_caught():
    def handler(event):
        payments.charge(17, 40, key=f"{event.id}-{time.gmtime().tm_yday}")

    assert rl.verify(handler, window="24h").status == "duplicate"


def test_an_effect_in_another_thread_is_not_overlooked():
    def handler(event):
        handlers.repeatable_write(event)
        (thread := threading.Thread(target=rl.effect(int))).start()
        thread.join()

    assert "another thread" in rl.verify(handler).reason


LOCK = threading.Lock()


def test_a_lock_neither_deadlocks_nor_protects_across_instances():
    def handler(event):
        with LOCK:
            handlers.check_then_write(event)

    assert rl.verify(handler).faults == ("an overlap",)
    assert type(LOCK) is type(threading.Lock())


def test_a_guard_does_not_discard_a_duplicate_in_flight():
    once = rl.idempotent(rl.SQLiteStore(":memory:"))(handlers.repeatable_write)
    assert rl.verify(rl.discard_on(Exception)(once), faults=1)


def test_effects_are_told_apart_by_their_arguments():
    done = set()
    send, first_time = rl.effect(lambda to: None), rl.effect(counts=False)(done.add)

    def handler(event):
        who = "b" if done else "a"
        first_time(1)
        send(who)

    assert "other arguments" in rl.verify(handler, setup=done.clear).reason


def test_own_async_effects_and_state():
    balances = {}

    @rl.effect
    async def put(value):
        await asyncio.sleep(1)
        balances["a"] = value

    async def sets(event):
        await put(40)

    async def adds(event):
        await put(balances.get("a", 0) + 40)

    options = {"rule": lambda: balances == {"a": 40}, "setup": balances.clear}
    assert rl.verify(sets, **options)
    assert rl.verify(adds, **options).status == "broken"
    asyncio.run(rl.effect(asyncio.sleep)(0))  # unchanged outside


def test_real_function_shapes():
    @functions_framework.http
    def push(request):
        payments.charge(17, 40, key=request.json["message"]["messageId"])
        return "", 204

    assert rl.verify(push, window="24h")


def test_never_holds_without_grounds():
    cut_short = rl.verify(handlers.write_and_record_in_a_transaction, max_schedules=40)
    no_effect = rl.verify(lambda event: handlers.seen(event), lambda: True)

    def polls(event):
        while not handlers.record(event):
            time.sleep(1)
        db.execute("DELETE FROM seen")
        handlers.repeatable_write(event)

    for verdict, reason in [
        (cut_short, "max_schedules"),
        (no_effect, "no effect"),
        (rl.verify(polls, lambda: True), "ran past 300 steps"),
    ]:
        assert (verdict.status, bool(verdict)) == ("inconclusive", False)
        assert reason in verdict.reason


def test_state_that_is_not_reset_is_reported():
    done = set()

    def handler(event):
        if not done:
            done.add(1)
            mailer.send("Welcome")

    with pytest.raises(ValueError, match="pass setup="):
        rl.verify(handler)


def test_mistakes_in_the_call_are_named():
    with pytest.raises(ValueError, match="fails even with no faults: KeyError"):
        rl.verify(lambda event: event.data["total"])
    with pytest.raises(TypeError, match="rule returned None"):
        rl.verify(handlers.unprotected, lambda: None)
    with pytest.raises(TypeError, match="rule must be a function"):
        rl.verify(handlers.unprotected, True)
    with pytest.raises(ValueError, match="no counterexample"):
        rl.explore(rl.verify(handlers.repeatable_write))


def test_the_real_store_is_left_alone(tmp_path):
    store = rl.SQLiteStore(tmp_path / "seen.db")
    handler = rl.idempotent(store)(handlers.repeatable_write)
    assert rl.verify(handler, faults=1)
    assert store._execute("SELECT * FROM records")[0] == []
