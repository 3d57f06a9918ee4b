import sqlite3
import time

import pytest

import retrylab as rl
from retrylab.practice import Database, Payments
from retrylab.practice.payments import PaymentError

ONCE = rl.EventPolicy.gen2().assuming(overrun="2d")


def test_a_key_replays_its_first_result_and_refuses_other_parameters():
    payments = Payments()
    first = payments.charge(1, 40, key="k")
    assert payments.charge(1, 40, key="k") == first
    with pytest.raises(PaymentError, match="other parameters"):
        payments.charge(1, 41, key="k")
    assert payments.charges == [first]


def test_an_error_is_replayed_too():
    payments = Payments()
    payments.fail_next()
    for _ in range(2):
        with pytest.raises(PaymentError, match="500"):
            payments.charge(1, 40, key="k")
    assert payments.charge(1, 40, key="another").amount == 40


def test_concurrent_use_of_a_key_is_refused():
    payments = Payments()
    run = rl.deliver(lambda event: payments.charge(1, 40, key="k"), ONCE, 2)
    assert (str(run.errors[0])[:3], len(payments.charges)) == ("409", 1)


@pytest.mark.parametrize(("gap", "charges"), [(86_399, 1), (86_400, 2)])
def test_keys_last_a_day(gap, charges):
    def handler(event):
        payments.charge(1, 40, key="k")
        time.sleep(gap)
        payments.charge(1, 40, key="k")

    payments = Payments()
    rl.deliver(handler, ONCE)
    assert len(payments.charges) == charges


def test_an_error_rolls_a_transaction_back():
    db = Database("CREATE TABLE t (n UNIQUE)")
    with pytest.raises(sqlite3.IntegrityError), db.transaction():
        [db.execute("INSERT INTO t VALUES (1)") for _ in range(2)]
    assert db.execute("SELECT * FROM t") == []
    with pytest.raises(ValueError, match=r"db\.transaction"):
        db.execute("begin")


def test_transactions_take_turns():
    def handler(event):
        with db.transaction():
            [(n,)] = db.execute("SELECT n FROM t")
            time.sleep(1)
            db.execute("UPDATE t SET n = ?", n + 1)

    db = Database("CREATE TABLE t (n); INSERT INTO t VALUES (0)")
    assert list(rl.deliver(handler, ONCE, 3).deliveries.end_ms) == [1000, 2000, 3000]
    assert db.execute("SELECT n FROM t") == [(3,)]
