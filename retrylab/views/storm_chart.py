"""Load and goodput over time: one storm with its queue and latency, or several side by side."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ..core.checks import instance, whole_number
from ..core.durations import roughly
from ..fleet.result import Storm
from .figure import Figure, Row
from .kept import kept
from .style import HEIGHT, INK, LOAD, PALE_MUTED, SUCCESS, TIMEOUT, alt, colours, finish, rows

_MOST_POINTS = 150
_LOG = " (log)"
_SERIES = {"attempts": LOAD, "successes": SUCCESS, "wasted work": TIMEOUT, "new calls": INK}
_DASHES = {"attempts": [1, 0], "successes": [1, 0], "wasted work": [6, 3], "new calls": [2, 3]}


def _x(field: str = "second") -> alt.X:
    axis = alt.Axis(title="Seconds", tickCount=4, grid=False, labelSeparation=6)
    return alt.X(f"{field}:Q", axis=axis, scale=alt.Scale(nice=False))


def _y(field: str, log: bool = False) -> alt.Y:
    ticks: dict[str, Any] = (
        {"values": [0, *(10**n for n in range(1, 9))]} if log else {"tickCount": 4}
    )
    axis = alt.Axis(title=None, labelExpr="format(datum.value, '~s')", **ticks)
    scale = alt.Scale(type="symlog", constant=5, nice=False) if log else alt.Scale()
    return alt.Y(f"{field}:Q", axis=axis, scale=scale)


def _panel(index: int, width: int, *marks: Any, log: bool = False) -> Any:
    """Under the marks: the outage, a heading, and an unseen point that holds the axes still."""
    frame = rows(f"frame{index}")
    left, top = alt.value(0), alt.value(0)
    return alt.layer(
        frame.mark_rect(color=PALE_MUTED).encode(_x(), x2="outage_end:Q"),
        frame.mark_point(opacity=0).encode(_x("end"), _y("top", log)),
        frame.mark_text(align="left", dy=-12, fontWeight="bold", limit=width + 30).encode(
            x=left, y=top, text="heading:N"
        ),
        *marks,
    ).properties(width=width, height=HEIGHT)


def _traffic(index: int, width: int, log: bool) -> Any:
    data = rows(f"series{index}")
    dashes = alt.Scale(domain=list(_DASHES), range=list(_DASHES.values()))
    return _panel(
        index,
        width,
        data.mark_area(color=SUCCESS, opacity=0.35, interpolate="step-after").encode(
            _x(), _y("successes", log)
        ),
        data.transform_fold(list(_SERIES))
        .mark_line(strokeWidth=2, interpolate="step-after")
        .encode(
            _x(),
            _y("value", log),
            alt.Color("key:N", scale=colours(_SERIES), legend=alt.Legend(symbolSize=400)),
            alt.StrokeDash("key:N", scale=dashes),
        ),
        log=log,
    )


@kept
def spec(storms: int, log: bool) -> dict[str, Any]:
    if storms > 1:
        panels = [
            _traffic(index, (730 - 50 * (storms - 1)) // storms, log) for index in range(storms)
        ]
        chart = alt.hconcat(*panels, spacing=50, bounds="flush").resolve_scale(y="shared")
    else:
        line = rows("series0").mark_line(color=INK, strokeWidth=1.5)
        small = [
            _panel(i, 130, line.encode(_x(), _y(name))) for i, name in ((1, "queue"), (2, "p95"))
        ]
        chart = alt.hconcat(_traffic(0, 360, log), *small, spacing=55, bounds="flush")
    return finish(chart, left=50, top=28)


def figure(storm: Storm) -> Figure:
    series, log = _series(storm, _seconds(storm)), _is_a_herd(storm)
    data = {
        "series0": _shown(storm, series),
        "frame0": [
            _frame(storm, series, f"Requests per second{_LOG * log}", "attempts", "new calls")
        ],
        "frame1": [_frame(storm, series, "Queue", "queue")],
        "frame2": [_frame(storm, series, "p95 latency, ms", "p95")],
    }
    return Figure(partial(spec, 1, log), data, _summary(storm))


def side_by_side(storms: Mapping[str, Storm]) -> Figure:
    whole_number("the number of storms", len(storms), 2, 3)
    end = max(_seconds(instance(str(name), storm, Storm)) for name, storm in storms.items())
    data: dict[str, list[Row]] = {}
    sentences, log = [], all(map(_is_a_herd, storms.values()))
    for index, (name, storm) in enumerate(storms.items()):
        series = _series(storm, end)
        frame = _frame(storm, series, f"{name}, per second{_LOG * log}", "attempts", "new calls")
        data |= {f"series{index}": _shown(storm, series), f"frame{index}": [frame | {"end": end}]}
        recovery = f", {_recovery(storm).lower()}" if storm.recovery else ""
        attempts = f"{storm.amplification:.1f} attempts each"
        sentences.append(f"{name}: {storm.success_rate:.0%} succeed, {attempts}{recovery}.")
    return Figure(partial(spec, len(storms), log), data, " ".join(sentences))


def _summary(storm: Storm) -> str:
    slow = storm.latency_ms(95)
    return (
        f"{storm.success_rate:.1%} of {storm.total('arrivals'):,} calls succeed, with "
        f"{storm.amplification:.2f} attempts each"
        + ("." if math.isnan(slow) else f"; 95% of those within {roughly(slow)}.")
        + (f" {_recovery(storm)}." if storm.recovery else "")
    )


def _recovery(storm: Storm) -> str:
    if not storm.recovered:
        return "Never recovers"
    return f"Recovers in {roughly(storm.recovery_ms)}" if storm.recovery_ms else "Recovers at once"


def _is_a_herd(storm: Storm) -> bool:
    """Its first spike would flatten everything else on a linear scale."""
    return storm.world.herd > 0


def _seconds(storm: Storm) -> float:
    return len(storm.column("attempts")) * storm.world.bucket / 1e6


def _series(storm: Storm, span: float) -> list[Row]:
    buckets = len(storm.column("attempts"))
    group = math.ceil(span * 1e6 / storm.world.bucket / _MOST_POINTS)
    starts = np.arange(0, buckets, group)
    seconds = np.diff(starts, append=buckets) * storm.world.bucket / 1e6
    sources = zip(_SERIES, ("attempts", "successes", "wasted", "arrivals"), strict=True)
    columns = {
        key: (np.add.reduceat(storm.column(name), starts) / seconds).round(1)
        for key, name in sources
    }
    columns["second"] = starts * storm.world.bucket / 1e6
    columns["queue"] = np.maximum.reduceat(storm.column("queue"), starts)
    latencies = [None if math.isnan(ms) else ms for ms in storm.latencies_ms(95, group).tolist()]
    table = zip(*(column.tolist() for column in columns.values()), latencies, strict=True)
    series = [dict(zip([*columns, "p95"], values, strict=True)) for values in table]
    return [*series, series[-1] | {"second": _seconds(storm)}]  # so that the last step has a width


def _shown(storm: Storm, series: list[Row]) -> list[Row]:
    until = math.inf if storm.shown_ms is None else storm.shown_ms / 1000
    return [row for row in series if row["second"] <= until]


def _frame(storm: Storm, series: list[Row], heading: str, *fields: str) -> Row:
    end, world = _seconds(storm), storm.world
    return {
        "second": min(world.outage_start / 1e6, end),
        "outage_end": min(world.outage_end / 1e6, end),
        "end": end,
        "top": max(10, *(row[field] or 0 for row in series for field in fields)),
        "heading": heading,
    }
