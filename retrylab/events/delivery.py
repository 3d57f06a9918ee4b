"""Deliver events to a real handler, at least once, on the virtual clock."""

from collections.abc import Sequence

from ..core.checks import instance, real_number, whole_number
from ..core.durations import Duration, to_ms
from ..core.outage import OutageLike, to_outage
from ..randomness import settle_seed
from ..virtual.clock import Clock
from ..virtual.patches import patched
from .event import Event
from .handlers import Handler, adapt
from .platform import Platform
from .policy import EventPolicy
from .publishing import publish
from .run import Run, Setup

MOST_DELIVERIES = 20_000_000


def deliver(
    handler: Handler,
    policy: EventPolicy,
    events: int | Event | Sequence[Event] = 1,
    *,
    over: Duration = 0,
    outage: OutageLike = None,
    cannot_start: OutageLike = None,
    crash_rate: float = 0,
    lost_ack_rate: float = 0,
    seed: int | None = None,
    signature: str | None = None,
    max_deliveries: int = MOST_DELIVERIES,
) -> Run:
    """Run `handler` for every delivery that the platform would make. No real time passes.

    The handler's own code really runs, so point it at test doubles and not at production.

    events         A count, or `Event`s. Those with no time are published evenly, `over` this long.
    outage         (start, length). The handler fails as if its first line met a dead dependency.
                   To choose the line, call `Outage(...).check()` there instead.
    cannot_start   (start, length). The function fails before its first line.
    crash_rate     The share of deliveries that the platform kills, at a random step.
    lost_ack_rate  The share of successes that the platform never hears of.
    signature      "event", "cloud_event", "background" or "http", if the function does not tell.
    """
    adapter = adapt(handler, signature)
    setup = Setup(
        handler=handler,
        policy=instance("policy", policy, EventPolicy),
        events=events,
        over_ms=to_ms("over", over),
        outage=to_outage("outage", outage),
        cannot_start=to_outage("cannot_start", cannot_start),
        crash_rate=real_number("crash_rate", crash_rate, 0, 1),
        lost_ack_rate=real_number("lost_ack_rate", lost_ack_rate, 0, 1),
        seed=settle_seed(seed),
        signature=signature,
    )
    limit = whole_number("max_deliveries", max_deliveries, 1, 10**12)
    messages, origin = publish(events, setup.over_ms, adapter)
    clock = Clock(origin, setup.seed)
    platform = Platform(setup, adapter, clock, messages, limit)
    with patched(handler), platform.budget:
        clock.run()
    return Run(setup, messages, platform.log)
