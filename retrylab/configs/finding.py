"""Something about a policy that its owner should know."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, islice
from typing import Any

from ..core.durations import roughly
from ..core.settings import RetrySettings
from ..events.policy import EventPolicy
from ..events.schedule import failures, poison
from ..rpc.bounds import bounds
from ..rpc.servers import Answer
from ..rpc.timeline import timeline

_SHOWN = 5
_PLAYED, _DRAWN = 500, 10_000  # a longer call is counted and not played, or is drawn in part


@dataclass(frozen=True)
class Evidence:
    text: str
    run: Callable[[], Any] = field(repr=False, compare=False)  # gives a result for `rl.chart`
    cut_short: bool = False  # that result holds only the start


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str  # "error" (not understood), "warning" or "note"
    message: str
    fix: str = ""
    lesson: str = ""
    evidence: Evidence | None = None


def _times(starts: list[int], count: int) -> str:
    return ", ".join(map(roughly, starts[:_SHOWN])) + f", ... ({count:,} in all)" * (count > _SHOWN)


def call_evidence(settings: RetrySettings, server: Answer) -> Evidence:
    count = int(bounds(settings, server).fewest_attempts)
    trace = timeline(
        settings if count <= _PLAYED else settings.replace(max_attempts=_SHOWN), server
    )
    starts = _times([attempt.start_ms for attempt in trace.attempts], count)
    ending = f" {trace.stop_reason}" if count <= _PLAYED else ""
    drawn = settings if count <= _DRAWN else settings.replace(max_attempts=_DRAWN)
    return Evidence(
        f"Against {server!r}, with the longest waits, attempts start at {starts}.{ending}",
        partial(timeline, drawn, server),
        cut_short=count > _DRAWN,
    )


def event_evidence(policy: EventPolicy, handler_ms: int | None = None) -> Evidence:
    """For a handler that fails at once or, given its time, one that succeeds too late."""

    def handler(event: object) -> None:
        if handler_ms is None:
            raise RuntimeError("a poison event")
        time.sleep(handler_ms / 1000)

    def run() -> Any:
        from ..events.delivery import deliver

        return deliver(handler, policy.replace(retention="10min") if cut else policy, seed=1)

    fate, waits = poison(policy), (wait for _, wait in failures(policy))
    cut = policy.kind == "subscription" and fate.deliveries > 20_000  # too many to draw
    if handler_ms is not None:
        late = f"At {roughly(policy.patience_ms)} the delivery counts as failed"
        done = f"at {roughly(handler_ms)} the work is done all the same"
        return Evidence(f"{late}, and {done}.", run, cut)
    starts = list(islice(accumulate(waits, initial=0), min(fate.deliveries, _SHOWN)))
    outcome = fate.outcome.replace("_", "-")
    return Evidence(
        f"A failing event is delivered at {_times(starts, fate.deliveries)}, then {outcome}.",
        run,
        cut,
    )
