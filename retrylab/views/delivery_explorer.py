"""The explorer for event delivery. Every move runs the learner's own handler again."""

from collections.abc import Sequence
from dataclasses import replace

import ipywidgets as widgets

from ..core.durations import as_text
from ..core.settings import JITTERS
from ..events.assumptions import Assumptions
from ..events.delivery import deliver
from ..events.event import Event
from ..events.policy import EventPolicy
from ..events.run import Run
from . import delivery_chart
from .controls import (
    UNSET,
    choice,
    duration_slider,
    menu,
    percent_slider,
    seed_slider,
    slider,
    switch,
)
from .explorer import Explorer, Values
from .figure import Figure

_MOST_DELIVERIES = 300_000  # about two seconds
_SPANS = "0 10s 30s 1min 5min 10min 30min 1h 6h 12h 23h 25h 3d 6d 8d"
_BACKOFFS = "0 1s 5s 10s 30s 60s 2min 5min 10min"
_DEADLINES = "10s 20s 30s 60s 2min 5min 9min"
_RATES = (0, 0.01, 0.05, 0.1, 0.2, 0.5)
_PLATFORMS = {
    "2nd generation": EventPolicy.gen2(),
    "1st generation": EventPolicy.gen1(),
    "1st generation, older policy": EventPolicy.gen1(legacy=True),
}


def explore_delivery(run: Run, front: Sequence[str] | None) -> Explorer:
    setup, guesses = run.setup, run.setup.policy.assumptions
    policy_controls = _policy_controls(setup.policy)

    def draw(values: Values) -> tuple[Figure, str]:
        changes: Values = {
            name: None if values[name] == UNSET else values[name] for name in policy_controls
        }
        policy = changes.pop("platform", setup.policy).replace(**changes)
        policy = policy.assuming(
            **guesses.changed() | {n: values[n] for n in ("multiplier", "jitter")}
        )
        options = {name: values[name] for name in ("over", "crash_rate", "lost_ack_rate", "seed")}
        for name in ("outage", "cannot_start"):
            options[name] = (as_text(getattr(setup, name).start_ms), values[name])
        options["signature"] = setup.signature
        events = values.get("events", setup.events)
        result = deliver(setup.handler, policy, events, **options, max_deliveries=_MOST_DELIVERIES)

        given = "".join(
            f"    {name}={value!r},\n" for name, value in options.items() if _is_set(value)
        )
        name = getattr(setup.handler, "__name__", "handler")
        call = f"rl.deliver(\n    {name}, policy, {values.get('events', 'events')},\n{given})"
        return delivery_chart.figure(result), f"policy = rl.{policy!r}\n{call}"

    controls = policy_controls | {
        "outage": duration_slider("outage", as_text(setup.outage.length_ms), _SPANS),
        "cannot_start": duration_slider(
            "cannot_start", as_text(setup.cannot_start.length_ms), _SPANS
        ),
        "crash_rate": percent_slider("crash_rate", setup.crash_rate, _RATES),
        "lost_ack_rate": percent_slider("lost_ack_rate", setup.lost_ack_rate, _RATES),
        "over": duration_slider("over", as_text(setup.over_ms), _SPANS),
        "multiplier": slider(
            "multiplier", guesses.multiplier, (1, 1.25, 1.5, 2, 3), "× {:g}".format
        ),
        "jitter": choice("jitter", guesses.jitter, JITTERS),
        "seed": seed_slider(setup.seed),
    }
    if not isinstance(setup.events, list | tuple | Event):
        controls["events"] = slider("events", len(run.messages), (1, 8, 100, 1000))
    return Explorer(draw, controls, front or ("outage", *list(policy_controls)[:3]))


def _is_set(value: object) -> bool:
    return (value[1] if isinstance(value, tuple) else value) not in (None, 0.0, "0ms")


def _policy_controls(policy: EventPolicy) -> dict[str, widgets.ValueWidget]:
    start = policy.arguments()
    if policy.kind != "subscription":
        platform = policy.replace(retry=False, timeout="60s")
        return {
            "platform": menu("platform", replace(platform, assumptions=Assumptions()), _PLATFORMS),
            "retry": switch("retry", policy.retry),
            "timeout": duration_slider("timeout", start["timeout"], _DEADLINES),
        }
    limits = sorted({5, 6, 8, 10, 15, 20, 30, 50, 100, policy.max_delivery_attempts or 5})
    limit_options = [(UNSET, UNSET), *((str(limit), limit) for limit in limits)]
    return {
        "min_backoff": duration_slider("min_backoff", start["min_backoff"], _BACKOFFS, unset=True),
        "max_backoff": duration_slider("max_backoff", start["max_backoff"], _BACKOFFS, unset=True),
        "max_delivery_attempts": widgets.SelectionSlider(
            description="max_delivery_attempts",
            options=limit_options,
            value=policy.max_delivery_attempts or UNSET,
        ),
        "retention": duration_slider("retention", start["retention"], "10min 1h 6h 24h 7d"),
        "ack_deadline": duration_slider(
            "ack_deadline", start["ack_deadline"], f"{_DEADLINES} 10min"
        ),
        "dead_letter_permitted": switch("dead_letter_permitted", policy.dead_letter_permitted),
        "push": switch("push", policy.push),
    }
