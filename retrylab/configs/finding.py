"""Something about a policy that its owner should know."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate, islice
from typing import Any

from ..core.durations import roughly
from ..core.settings import RetrySettings
from ..events.policy import EventPolicy
from ..events.schedule import failures, poison
from ..rpc.bounds import typical
from ..rpc.servers import Answer
from ..rpc.timeline import timeline

_SHOWN = 5


@dataclass(frozen=True)
class Evidence:
    text: str
    run: Callable[[], Any] = field(repr=False, compare=False)  # gives a result for `rl.chart`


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
    endless = typical(settings, server)[0] > 10_000
    trace = timeline(settings.replace(max_attempts=10_000) if endless else settings, server)
    starts = _times([attempt.start_ms for attempt in trace.attempts], len(trace.attempts))
    if endless:
        starts = f"{starts.rpartition(', ...')[0]}, and on for over 10,000"
    ending = "" if endless else f" {trace.stop_reason}"
    return Evidence(
        f"Against {server!r}, with the longest waits, attempts start at {starts}.{ending}",
        lambda: trace,
    )


def event_evidence(policy: EventPolicy, handler_ms: int | None = None) -> Evidence:
    """For a handler that fails at once or, given its time, one that succeeds too late."""

    def handler(event: object) -> None:
        if handler_ms is None:
            raise RuntimeError("a poison event")
        time.sleep(handler_ms / 1000)

    def run() -> Any:
        from ..events.delivery import deliver

        if policy.kind == "subscription" and poison(policy).deliveries > 20_000:  # too many to draw
            return deliver(handler, policy.replace(retention="10min"), seed=1)
        return deliver(handler, policy, seed=1)

    if handler_ms is not None:
        late = f"At {roughly(policy.patience_ms)} the delivery counts as failed"
        return Evidence(f"{late}, and at {roughly(handler_ms)} the work is done all the same.", run)
    fate, waits = poison(policy), (wait for _, wait in failures(policy))
    starts = list(islice(accumulate(waits, initial=0), min(fate.deliveries, _SHOWN)))
    outcome = fate.outcome.replace("_", "-")
    return Evidence(
        f"A failing event is delivered at {_times(starts, fate.deliveries)}, then {outcome}.", run
    )
