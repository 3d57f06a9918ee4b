"""Many calls: how many attempts they made, and how long they took."""

from __future__ import annotations

from typing import Any

from ..core.durations import in_ms
from ..rpc.calls import Calls
from .figure import Figure, Row
from .kept import kept
from .style import ERROR, HEIGHT, SUCCESS, alt, colours, finish, rows, time_axis


@kept
def spec() -> dict[str, Any]:
    def panel(name: str, axis: alt.Axis, title: str | None) -> Any:
        return (
            rows(name)
            .mark_rect()
            .encode(
                alt.X("x:Q", axis=axis, scale=alt.Scale(nice=False, zero=True)),
                alt.Y("y:Q", axis=alt.Axis(title=title, format="%", tickCount=5)),
                alt.Fill("kind:N", scale=colours({"succeeded": SUCCESS, "failed": ERROR})),
                x2="x2:Q",
                y2="y2:Q",
                tooltip="tip:N",
            )
            .properties(width=310, height=HEIGHT)
        )

    counts = alt.Axis(title="Attempts made", tickMinStep=1, format="d", tickCount=8, grid=False)
    times = time_axis("Time until the call ended", scale="concat_1_x", ticks=4)
    panels = panel("attempts", counts, "Share of calls"), panel("elapsed_ms", times, None)
    return finish(
        alt.hconcat(*panels, spacing=70, bounds="flush").resolve_scale(y="shared"), top=12
    )


def figure(calls: Calls) -> Figure:
    slow, rate = calls.latency_ms(95).value, calls.success_rate
    margin = f"{rate.value:.1%} (± {100 * (rate.high - rate.low) / 2:.1f})"
    succeeded = "none" if rate.value == 0 else "all" if rate.value == 1 else margin
    summary = (
        f"Of {len(calls):,} calls, {succeeded} succeeded. "
        f"They averaged {calls.mean_attempts.value:,.2f} attempts"
    )
    if calls.never_ending:
        summary += f". {calls.never_ending:,} never end: they hang with no timeout."
    else:
        summary += f", and 95% ended within {in_ms(slow)}."
    return Figure(spec, {of: _bars(calls, of) for of in ("attempts", "elapsed_ms")}, summary)


def _bars(calls: Calls, of: str) -> list[Row]:
    bins = calls.histogram(of, most_bins=50)
    width = max((high - low + 1 for low, high, *_ in bins), default=1)
    successes = {high: share for _, high, succeeded, share in bins if succeeded}
    # A count's bar is centred on its number. A time's bar ends at its number.
    shift, unit = (0.5, "attempts") if of == "attempts" else (0, "ms")
    bars = []
    for low, high, succeeded, share in bins:
        kind, base = ("succeeded", 0) if succeeded else ("failed", successes.get(high, 0))
        span = f"{high:,}" if low == high else f"{low:,} to {high:,}"
        left = max(high - width + shift, 0)
        bars.append(
            {
                "kind": kind,
                "x": left + 0.08 * width,
                "x2": left + 0.92 * width,
                "y": base,
                "y2": base + share,
                "tip": f"{share:.1%} of calls {kind} after {span} {unit}",
            }
        )
    return bars
