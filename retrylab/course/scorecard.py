"""The goals that the fixed shop of lesson 13 must meet."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from ..core.checks import instance
from ..core.durations import roughly
from ..core.settings import RetrySettings
from ..events.policy import EventPolicy
from ..events.schedule import poison
from ..fleet.storm import storm
from ..idempotency.verifier import verify
from ..practice.payments import Payments
from ..rpc.bounds import bounds
from ..rpc.sampling import sample
from ..rpc.servers import flaky, hang, reply
from .incident import BROKEN_ORDERS, ORDERS, Handler, replay_checkout, replay_orders


class Line(NamedTuple):
    passed: bool
    goal: str
    found: str


@dataclass(frozen=True, repr=False)
class Scorecard:
    lines: list[Line]

    def __repr__(self) -> str:
        rows = [f"{'PASS' if ok else 'FAIL'}  {goal:<46}{found}" for ok, goal, found in self.lines]
        return "\n".join(
            [f"{sum(line.passed for line in self.lines)} of {len(rows)} goals met", *rows]
        )


def scorecard(
    client: RetrySettings, subscription: EventPolicy, handler: Handler, **cures: Any
) -> Scorecard:
    """Replay the incident, and an ordinary day, which needs retries just as much."""
    instance("client", client, RetrySettings)
    instance("subscription", subscription, EventPolicy)
    return Scorecard(_checkout(client, cures) + _orders(subscription, handler))


def _checkout(client: RetrySettings, cures: dict[str, Any]) -> list[Line]:
    slowest = max(
        (replay_checkout(client, s, **cures) for s in (2, 3, 4)), key=lambda r: r.recovery_ms or 0
    )
    blip = storm(client, arrival_rate=80, outage=("20s", "1500ms"), seed=2, **cures)
    failed, recovers = blip.total("failures"), (slowest.recovery_ms or 0) <= 20_000
    ordinary = sample(client, flaky(0.05, "100ms"), seed=1).success_rate.value
    longest = max(bounds(client, s).longest_ms for s in (hang(), reply("UNAVAILABLE", "100ms")))
    return [
        Line(recovers, "Checkout recovers within 20 s", slowest.recovery),
        Line(ordinary >= 0.999, "99.9% succeed when 5% of attempts fail", f"{ordinary:.2%}"),
        Line(failed <= 20, "A 1.5 s blip fails at most 20 calls", f"{failed} failed"),
        Line(longest <= 10_000, "No customer waits over 10 s", roughly(longest)),
    ]


def _orders(subscription: EventPolicy, handler: Handler) -> list[Line]:
    run, provider = replay_orders(subscription, handler, seed=2)
    paid = Counter((charge.order, charge.amount) for charge in provider.charges)
    good = {(e.data["order"], e.data["amount"]) for e in ORDERS if "amount" in e.data}
    wrong, missing = paid.total() - len(good & set(paid)), len(good - set(paid))
    kept = {letter.data["order"] for letter in run.dead_letters} & set(BROKEN_ORDERS)
    cost = max(message.made for message in run.messages)

    # With a dead-letter limit, redelivery ends long before the retention does.
    span = poison(subscription).last_delivery_ms + cost * subscription.patience_ms
    window = max(min(span, subscription.window_ms), 60_000)
    try:
        verdict = verify(partial(handler, Payments()), window=f"{window}ms", signature="event")
        proof = verdict.holds, verdict.headline.partition(":")[0].lower()
    except ValueError as error:
        proof = False, str(error)
    return [
        Line(not wrong, "Nobody is overcharged", f"{wrong} wrong charges"),
        Line(not missing, "Every good order is charged", f"{missing} missing"),
        Line(len(kept) == 2, "Both broken orders are kept for repair", f"{len(kept)} kept"),
        Line(cost <= 20, "No order takes over 20 deliveries", f"at most {cost}"),
        Line(proof[0], "No crash or overlap can double a charge", proof[1]),
    ]
