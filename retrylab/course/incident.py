"""The shop of lesson 13: its bad hour, replayed against whatever the learner has fixed."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from ..core.outage import Outage
from ..core.quiet import quietly
from ..core.running import RUNNING
from ..core.settings import RetrySettings
from ..events.delivery import deliver
from ..events.event import Event
from ..events.policy import EventPolicy
from ..events.run import Run
from ..fleet.result import Storm
from ..fleet.storm import storm
from ..practice.payments import Charge, Payments

Handler = Callable[[Payments, Event], object]
SLOW, DOWN = Outage("10min", "5min"), Outage("15min", "25min")
BROKEN_ORDERS = (1077, 1512)  # these have no amount
ORDERS = [
    Event(f"m-{n}", data={"order": n} | ({} if n in BROKEN_ORDERS else {"amount": 10 + 7 * n % 90}))
    for n in range(1001, 1601)
]


class Provider(Payments):
    """The payment provider on that day: first slow, then down."""

    def __init__(self) -> None:
        super().__init__()
        self.charged_at_ms: dict[int, int] = {}

    def charge(self, order: object, amount: int, *, key: str | None = None) -> Charge:
        DOWN.check()
        process = RUNNING.get()
        assert process is not None
        if SLOW.start_ms <= process.now_ms < SLOW.end_ms:
            time.sleep(15)
        charge = super().charge(order, amount, key=key)
        self.charged_at_ms.setdefault(charge.id, process.now_ms)
        return charge


def replay_checkout(client: RetrySettings, seed: int = 1, **cures: Any) -> Storm:
    """Five minutes of the checkout service, whose database stalls for ten seconds."""
    for name in cures.keys() - {"queue_limit", "retry_budget", "breaker", "drop_expired"}:
        raise ValueError(f"{name} is not yours to change.")
    return storm(
        client, arrival_rate=80, duration="5min", outage=("60s", "10s"), seed=seed, **cures
    )


def replay_orders(
    subscription: EventPolicy, handler: Handler, seed: int = 1
) -> tuple[Run, Provider]:
    """An hour of orders. `handler` takes the payment provider and the event."""
    provider = Provider()
    options: dict[str, Any] = {
        "crash_rate": 0.01,
        "lost_ack_rate": 0.01,
        "over": "1h",
        "signature": "event",
        "max_deliveries": 300_000,
    }
    with quietly():
        run = deliver(partial(handler, provider), subscription, ORDERS, seed=seed, **options)
    return run, provider
