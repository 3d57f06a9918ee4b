"""The delay before each retry, and the waits that jitter may draw from it."""

from typing import Any

from ..core.durations import in_ms, roughly
from ..core.settings import RetrySettings
from .figure import Figure
from .kept import kept
from .style import INK, WAIT, alt, colours, finish, rows, time_axis

RETRIES = 10


@kept
def spec() -> dict[str, Any]:
    x = alt.X("retry:O", axis=alt.Axis(title="Retry", labelAngle=0))
    y_axis = time_axis("", scale="y", ticks=5)
    fill = alt.Fill("kind:N", scale=colours({"nominal delay": WAIT, "possible waits": INK}))
    retries = rows("retries").encode(x, tooltip="tip:N")
    layers = [
        retries.transform_calculate(kind="'nominal delay'")
        .mark_bar(width=alt.RelativeBandSize(0.7))
        .encode(fill, alt.Y("delay:Q", axis=y_axis)),
        retries.transform_filter("datum.low < datum.high")
        .mark_bar(width=4, color=INK)
        .encode(alt.Y("low:Q", axis=y_axis), y2="high:Q"),
        retries.mark_text(dy=-10).encode(alt.Y("top:Q", axis=y_axis), text="label:N"),
    ]
    return finish(alt.layer(*layers))


def figure(settings: RetrySettings) -> Figure:
    delays, ranges = settings.delays(RETRIES), settings.wait_ranges(RETRIES)
    retries = [
        {
            "retry": number,
            "delay": delay,
            "low": low,
            "high": high,
            "top": max(delay, high),
            "label": roughly(delay) if high <= delay else f"to {roughly(high)}",
            "tip": f"Nominal delay {in_ms(delay)}\nWaits {low:,} to {in_ms(high)}",
        }
        for number, (delay, (low, high)) in enumerate(zip(delays, ranges, strict=True), start=1)
    ]
    return Figure(spec, {"retries": retries}, f"{_growth(settings, delays)} {_waits(ranges)}")


def _growth(settings: RetrySettings, delays: list[int]) -> str:
    if delays[0] == delays[-1]:
        return f"The delay stays at {in_ms(delays[0])}."
    if settings.max_retry_delay_ms in delays:
        retry = delays.index(settings.max_retry_delay_ms) + 1
        return f"The delay reaches its {roughly(delays[-1])} cap at retry {retry}."
    return f"The delay grows to {roughly(delays[-1])} by retry {RETRIES}, still under its cap."


def _waits(ranges: list[tuple[int, int]]) -> str:
    least, most = (sum(ends) for ends in zip(*ranges, strict=True))
    total = roughly(most) if least == most else f"between {roughly(least)} and {roughly(most)}"
    return f"These {RETRIES} waits add up to {total}."
