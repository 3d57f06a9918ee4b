"""The ways in which people try to handle an event once. The benchmarks time these too."""

import uuid

import retrylab as rl
from retrylab.practice import Database, Mailer, Payments

db = Database("""
    CREATE TABLE seen (id TEXT PRIMARY KEY);
    CREATE TABLE orders (id INTEGER, status TEXT, points INTEGER);
    INSERT INTO orders VALUES (17, 'new', 0);
""")
payments, mailer = Payments(), Mailer()


def seen(event):
    return db.execute("SELECT 1 FROM seen WHERE id = ?", event.id)


def record(event):
    return db.execute("INSERT OR IGNORE INTO seen VALUES (?) RETURNING id", event.id)


def unprotected(event):
    payments.charge(17, 40)


def record_then_act(event):
    if record(event):
        payments.charge(17, 40)


def act_then_record(event):
    if not seen(event):
        payments.charge(17, 40)
        record(event)


def check_then_write(event):
    if db.execute("SELECT 1 FROM orders WHERE status = 'new'"):
        db.execute("UPDATE orders SET status = 'paid', points = points + 4")


def repeatable_write(event):
    db.execute("UPDATE orders SET status = 'paid', points = 4")


def read_and_write_in_a_transaction(event):
    with db.transaction():
        check_then_write(event)


def write_and_record_in_a_transaction(event):
    with db.transaction():
        if not seen(event):
            db.execute("UPDATE orders SET points = points + 4")
            record(event)


def event_id_as_key(event):
    payments.charge(17, 40, key=event.id)


def random_key(event):
    payments.charge(17, 40, key=str(uuid.uuid4()))


@rl.idempotent(rl.SQLiteStore(":memory:"), lease="60s")
def decorated_mail(event):
    mailer.send("Welcome")


def charged_once():
    return len(payments.charges) == 1


def refund_duplicates():
    for charge in payments.charges[1:]:
        payments.refund(charge)


CRASH, OVERLAP, LOST_ACK = ("a crash",), ("an overlap",), ("a lost acknowledgement",)
EXPECTED = [
    (unprotected, {}, "duplicate", LOST_ACK),
    (record_then_act, {}, "lost", CRASH),
    (act_then_record, {}, "duplicate", CRASH),
    (check_then_write, {}, "duplicate", OVERLAP),
    (repeatable_write, {}, "holds", ()),
    (read_and_write_in_a_transaction, {}, "holds", ()),
    (write_and_record_in_a_transaction, {}, "holds", ()),
    (event_id_as_key, {"window": "24h"}, "holds", ()),
    (event_id_as_key, {"window": "7d"}, "duplicate", (*LOST_ACK, "the payment key running out")),
    (random_key, {}, "duplicate", LOST_ACK),
    (decorated_mail, {}, "duplicate", CRASH),
    (unprotected, {"rule": charged_once}, "broken", LOST_ACK),
    (unprotected, {"rule": charged_once, "afterwards": refund_duplicates}, "holds", ()),
]
