"""Events and their deliveries, on an axis that holds ten seconds as well as a week."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from ..core.durations import roughly, to_ms
from ..core.words import counted
from ..events.log import OUTCOMES
from ..events.run import Delivery, Run
from .figure import Figure, Row
from .kept import kept
from .style import (
    ERROR,
    HEIGHT,
    MUTED,
    PALE_MUTED,
    PALE_TIMEOUT,
    SET_ASIDE,
    SUCCESS,
    TIMEOUT,
    WAIT,
    alt,
    colours,
    finish,
    rows,
)

_MOST_LANES = 8
_LINEAR_UP_TO = to_ms("", "30min")
_LOG_TICKS = [to_ms("", t) for t in ["0", "10s", "1min", "10min", "1h", "6h", "24h", "7d", "31d"]]
_LINEAR_STEPS = [100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 30_000, 60_000, 120_000, 300_000]
_FILLS = {
    "wait": WAIT,
    "error": ERROR,
    "no answer": TIMEOUT,
    "still working": PALE_TIMEOUT,
    "OK": SUCCESS,
    "discarded": SET_ASIDE,
    "outage": PALE_MUTED,
}
_KINDS = {"ok": "OK", "discarded": "discarded", "error": "error", "nack": "error"}
Scale = Callable[[float], float]


@kept
def spec() -> dict[str, Any]:
    # Positions come as fractions, because the scale changes with the length of the run.
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, 1]))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[1, 0]))
    ticks, labels, edge = rows("ticks").encode(x), rows("labels").encode(y), rows("edge").encode(x)
    below = alt.value("height")
    legend = alt.Legend(offset=50)
    layers = [
        ticks.mark_rule(color=MUTED, opacity=0.3),
        ticks.mark_text(dy=14).encode(y=below, text="text:N"),
        rows("caption").mark_text(dy=36).encode(x, y=below, text="text:N"),
        rows("spans")
        .mark_rect()
        .encode(x, y, alt.Fill("kind:N", scale=colours(_FILLS), legend=legend))
        .encode(x2="x2:Q", y2="y2:Q", tooltip="tip:N"),
        edge.mark_rule(strokeWidth=2),
        edge.mark_text(dy=-10, fontWeight="bold").encode(y=alt.value(0), text="text:N"),
        labels.mark_text(align="right", dx=-10).encode(x=alt.value(0), text="name:N"),
        labels.mark_text(align="left", dx=12).encode(x=alt.value("width"), text="result:N"),
    ]
    return finish(alt.layer(*layers), left=110, right=210)


def figure(run: Run) -> Figure:
    lanes = list(_lanes(run))
    ends = [run.log.settled_ms[i] - run.messages[i].published_ms for i, *_ in lanes]
    ends += [d.worked_until_ms - run.messages[i].published_ms for i, *_, ds in lanes for d in ds]
    extent = max(*ends, 1000) * 1.02
    scale, ticks, caption = _axis(extent)

    pitch = 1 / max(len(lanes), 2)
    spans, labels = [], []
    for place, (index, name, result, deliveries) in enumerate(lanes):
        y = (place + 0.5) * pitch
        labels.append({"y": y, "name": name, "result": result})
        for span in _spans(run, run.messages[index].published_ms, deliveries, scale):
            half = pitch * {"outage": 0.5, "wait": 0.06}.get(span["kind"], 0.3)
            spans.append(span | {"y": y - half, "y2": y + half})

    window = run.setup.policy.window_ms
    edge = {"x": scale(window), "text": f"window {roughly(window)}"}
    data: dict[str, list[Row]] = {
        "spans": spans,
        "labels": labels,
        "ticks": [{"x": scale(ms), "text": roughly(ms) if ms else "0"} for ms in ticks],
        "caption": [{"x": 0.5, "text": caption}],
        "edge": [edge] if window <= extent else [],
    }
    return Figure(spec, data, _summary(run), still_height=min(max(len(lanes), 2) * 32, HEIGHT))


def _summary(run: Run) -> str:
    cost, duplicates = counted(run.invocations, "invocation"), counted(run.duplicates, "duplicate")
    summary = f"Events: {run.fates}. {cost}, {run.lost:,} lost, {duplicates}."
    if (recovery := run.recovery_ms) is not None:
        summary += f" Caught up {roughly(recovery)} after the outage."
    if assumptions := run.assumptions:
        summary += f" Assumed: {assumptions[0]}."
    return summary


def _lanes(run: Run) -> Iterator[tuple[int, str, str, list[Delivery]]]:
    """A row for each delivery of a lone event, or else for each of a few events."""
    if len(run.messages) == 1 and run.invocations <= _MOST_LANES:
        for delivery in run.history(0):
            result = f"{delivery.result.replace('_', ' ')}, logged {delivery.logged_status}"
            yield 0, f"Delivery {delivery.number}", result, [delivery]
        return
    count, books = len(run.messages), run.log
    # One event of each fate, however rare, and then an even spread.
    fates = zip(books.outcomes, books.completions, strict=True)
    chosen = {(outcome, min(done, 2)): index for index, (outcome, done) in enumerate(fates)}
    spread = (place * (count - 1) // (_MOST_LANES - 1) for place in range(_MOST_LANES))
    for index in sorted(list(dict.fromkeys([*chosen.values(), *spread]))[:_MOST_LANES]):
        message, done = run.messages[index], books.completions[index]
        outcome = OUTCOMES[books.outcomes[index]].replace("_", "-")
        history = run.history(index)
        fate = "discarded" if history[-1].result == "discarded" else outcome
        made = counted(message.made, "delivery")
        result = f"{fate}, {f'done {done:,}×' if done > 1 else made}"
        yield index, f"Event {message.event.id[:9]}", result, history


def _axis(extent: float) -> tuple[Scale, list[int], str]:
    caption = "Time since the event was published"
    if extent <= _LINEAR_UP_TO:
        step = next(step for step in _LINEAR_STEPS if extent <= 7 * step)
        return lambda ms: ms / extent, list(range(0, int(extent) + 1, step)), caption
    ticks, top = [ms for ms in _LOG_TICKS if ms <= extent], math.log1p(extent / 3000)
    return lambda ms: math.log1p(ms / 3000) / top, ticks, f"{caption} (log scale)"


def _spans(run: Run, published: int, deliveries: list[Delivery], scale: Scale) -> Iterator[Row]:
    def span(kind: str, start: int, end: int, tip: str) -> Row:
        left, right = (min(scale(max(ms - published, 0)), 1) for ms in (start, end))
        return {"kind": kind, "x": left, "x2": max(right, left + 0.011), "tip": tip}

    for outage in run.log.outages:
        if outage.end_ms > published and scale(max(outage.start_ms - published, 0)) < 1:
            yield span("outage", outage.start_ms, outage.end_ms, repr(outage))
    if len(run.messages) > 1 or len(deliveries) > 1:
        waited = published, deliveries[-1].start_ms
    else:
        waited = run.history(0)[max(deliveries[0].number - 2, 0)].end_ms, deliveries[0].start_ms
    if waited[0] < waited[1]:
        yield span("wait", *waited, f"Waiting, for {roughly(waited[1] - waited[0])} in all")
    drawn = -1.0
    for number, start, end, result, status, worked_until in deliveries:
        # Marks closer than a pixel or two add nothing, but the last is always drawn.
        if scale(start - published) < drawn + 0.008 and number != deliveries[-1].number:
            continue
        drawn = scale(start - published)
        tip = f"Delivery {number:,} at {roughly(start - published)}\n{result}, logged {status}"
        if worked_until > end:
            yield span("still working", end, worked_until, f"Delivery {number:,} is still working")
        yield span(_KINDS.get(result, "no answer"), start, end, tip)
