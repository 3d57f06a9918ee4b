"""Lesson 11. `verify` is the judge."""

from collections.abc import Callable
from typing import Any

import retrylab as rl

from ...practice import Database, Payments
from . import NotYet, given, require

# Two events, so that a handler which does the work only once in all does not pass.
_EVENTS = [rl.Event(f"event-{n}", data={"order": n, "amount": 10 * n}) for n in (1, 2)]


def _holds(
    answer: Any,
    service: object,
    state: Callable[[], object],
    right: object,
    hints: dict[str, str],
    **options: Any,
) -> str:
    handler = given(service, answer, "the service and the event")
    earlier, event = _EVENTS
    try:
        verdict = rl.verify(
            handler,
            lambda: state() == right,
            event=event,
            signature="event",
            setup=lambda: handler(earlier),
            **options,
        )
    except Exception as error:  # the learner's own, from handling the earlier event
        raise NotYet(f"With no faults, the handler raised {error.__cause__ or error!r}.") from error
    cause = verdict.faults[-1] if verdict.faults else ""
    hint = hints.get(cause, hints["any"]) if cause else "Even with no faults, the result is wrong."
    story = repr(verdict).replace("the rule is false at the end", f"it should end with {right}")
    require(verdict, f"{hint}\n{story}")
    return f"It holds in all {verdict.schedules:,} schedules."


def count_the_points_once(answer: Any) -> str:
    db = Database("""
        CREATE TABLE seen (id TEXT PRIMARY KEY);
        CREATE TABLE account (points INTEGER);
        INSERT INTO account VALUES (0);
    """)
    hints = {
        "any": "The points and the record must be kept or lost together.",
        "an overlap": "Another delivery got in after the check. Where must the check be?",
    }
    return _holds(
        answer,
        db,
        lambda: f"{db.execute('SELECT * FROM account')[0][0]} points",
        "30 points",
        hints,
    )


def two_charges_two_keys(answer: Any) -> str:
    payments = Payments()

    def charged() -> str:
        return f"charges of {sorted(charge.amount for charge in payments.charges)}"

    hints = {"any": "Each key must be the same in every delivery of the event."}
    return _holds(answer, payments, charged, "charges of [5, 5, 10, 20]", hints, window="24h")


def make_it_repeatable(answer: Any) -> str:
    db = Database("CREATE TABLE sales (order_id INTEGER, amount INTEGER)")

    hints = {
        "any": "Running the statement twice must leave the same rows as running it once.",
        "an overlap": "Another delivery got in after the check. Do it in one statement.",
    }
    return _holds(
        answer, db, lambda: sorted(db.execute("SELECT * FROM sales")), [(1, 10), (2, 20)], hints
    )
