"""A measured call, laid over the timeline that was predicted for it."""

from dataclasses import replace
from typing import Any

from ..rpc.trace import Trace
from . import timeline_chart
from .figure import Figure
from .kept import kept
from .style import INK, alt, finish, rows


@kept
def spec() -> dict[str, Any]:
    outlines = rows("measured").mark_rect(filled=False, stroke=INK, strokeWidth=2)
    layer = outlines.encode(*timeline_chart.position(), x2="x2:Q", y2="y2:Q")
    return finish(alt.layer(*timeline_chart.layers(), layer), **timeline_chart.MARGINS)


def figure(measured: Trace, predicted: Trace) -> Figure:
    extent = max(timeline_chart.extent_of(trace) for trace in (measured, predicted))
    under = timeline_chart.figure(predicted, extent)
    lanes = {row["name"]: row["y"] for row in under.rows["labels"]}
    half = 0.42 / max(len(lanes), 3)
    boxes = [
        {
            "x": a.start_ms,
            "x2": max(a.end_ms, a.start_ms + extent / 160),
            "y": y - half,
            "y2": y + half,
        }
        for a in measured.attempts
        if (y := lanes.get(f"Attempt {a.number:,}"))
    ]
    same = [a.code for a in measured.attempts] == [a.code for a in predicted.attempts]
    summary = (
        f"Colours are predicted, outlines measured. Attempts: {len(predicted.attempts)} predicted, "
        f"{len(measured.attempts)} measured, with {'the same' if same else 'different'} codes."
    )
    # Real times differ from run to run, so nbval compares everything but them.
    stable = timeline_chart.figure(predicted).rows
    return replace(
        under, spec=spec, rows=under.rows | {"measured": boxes}, summary=summary, compared=stable
    )
