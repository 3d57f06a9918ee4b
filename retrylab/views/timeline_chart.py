"""One call, with a row for each attempt: its wait, its timeout and how it ended."""

import math
from collections.abc import Iterator
from typing import Any

from ..core.codes import Code
from ..core.durations import in_ms, roughly
from ..core.rule import Stop
from ..rpc.trace import Attempt, Trace
from .figure import Figure, Row
from .kept import kept
from .style import (
    ERROR,
    INK,
    PALE_MUTED,
    PALE_TIMEOUT,
    SUCCESS,
    TIMEOUT,
    WAIT,
    alt,
    colours,
    finish,
    rows,
    time_axis,
)

_MOST_ROWS = 60
_MOST_LABELS = 12
_FILLS = {
    "wait": WAIT,
    "error": ERROR,
    "no answer": TIMEOUT,
    "OK": SUCCESS,
    "unused timeout": PALE_MUTED,
    "cut by the total": PALE_TIMEOUT,
}
Span = tuple[str, float, float, str]  # kind, start, end, tooltip


MARGINS = {"left": 92, "right": 230}


@kept
def spec() -> dict[str, Any]:
    return finish(alt.layer(*layers()), **MARGINS)


def position() -> tuple[Any, Any]:
    x = alt.X("x:Q", axis=time_axis("Time since the call began"), scale=alt.Scale(nice=False))
    return x, alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[1, 0]))


def layers() -> list[Any]:
    x, y = position()
    tip = alt.Tooltip("tip:N")
    dashed = "datum.kind == 'cut by the total'"
    spans = (
        rows("spans")
        .mark_rect(strokeDash=[4, 3], stroke=TIMEOUT, strokeWidth=alt.expr(f"{dashed} ? 1 : 0"))
        .encode(x, y, tip, x2="x2:Q", y2="y2:Q")
        .encode(alt.Fill("kind:N", scale=colours(_FILLS), legend=alt.Legend(symbolStrokeWidth=0)))
    )
    labels = rows("labels").encode(y)
    deadline = rows("deadline").encode(x, tip)
    return [
        rows("extent").mark_rule(opacity=0).encode(x),
        spans,
        deadline.mark_rule(strokeWidth=2, opacity=alt.expr("datum.inside ? 1 : 0")),
        deadline.mark_text(align=alt.expr("datum.align"), dy=-10, fontWeight="bold").encode(
            y=alt.value(0), text="text:N"
        ),
        rows("not_made")
        .mark_point(shape="cross", angle=45, size=170, filled=True, color=INK, opacity=1)
        .encode(x, y, tip),
        labels.mark_text(align="right", dx=-10).encode(x=alt.value(0), text="name:N"),
        labels.mark_text(align="left", dx=12).encode(x=alt.value("width"), text="result:N"),
    ]


def figure(trace: Trace, extent: float = 0) -> Figure:
    attempts, extent = _drawn(trace.attempts), extent or extent_of(trace)
    gave_up = trace.stop not in (Stop.SUCCEEDED, Stop.NEVER)
    lanes = [(a.number, _result(a), list(_spans(a))) for a in attempts]
    if gave_up:
        lanes.append((len(trace.attempts) + 1, "not made", list(_wait_not_made(trace))))

    pitch = 1 / max(len(lanes), 3)
    step = math.ceil(len(lanes) / _MOST_LABELS)
    spans, labels = [], []
    for index, (number, result, lane) in enumerate(lanes):
        y = (index + 0.5) * pitch
        spans += [_box(span, y, pitch, extent) for span in lane]
        if (len(lanes) - 1 - index) % step == 0:
            labels.append({"y": y, "name": f"Attempt {number:,}", "result": result})

    start = trace.not_made.start_ms if trace.not_made else trace.elapsed_ms
    cross = {"x": min(start, extent), "y": labels[-1]["y"], "tip": trace.stop_reason}
    summary = trace.stop_reason
    if len(attempts) < len(trace.attempts):
        summary += f" {len(attempts)} of the {len(trace.attempts):,} attempts are drawn."
    data: dict[str, list[Row]] = {
        "spans": spans,
        "labels": labels,
        "extent": [{"x": 0}, {"x": extent}],
        "deadline": [_deadline(trace.settings.total_timeout_ms, extent)],
        "not_made": [cross] if gave_up else [],
    }
    return Figure(spec, data, summary, still_height=min(max(len(lanes), 3) * 32, 240))


def _drawn(attempts: tuple[Attempt, ...]) -> list[Attempt]:
    count = min(len(attempts), _MOST_ROWS)
    return [attempts[index * (len(attempts) - 1) // max(count - 1, 1)] for index in range(count)]


def extent_of(trace: Trace) -> float:
    """How much time to draw. A distant total or retry would squeeze the attempts out of sight."""
    last, total = trace.attempts[-1], trace.settings.total_timeout_ms
    if last.end_ms == math.inf:
        return 1.25 * max(total, 2 * last.start_ms, 1000)
    end = max(last.end_ms, 10)
    wanted = [total, trace.not_made.start_ms if trace.not_made else 0]
    if _cut_short(last):
        wanted.append(min(last.start_ms + last.unclamped_timeout_ms, int(1.3 * total)))
    return 1.03 * max([end, *(time for time in wanted if time <= 20 * end)])


def _cut_short(attempt: Attempt) -> bool:
    clamped = attempt.rpc_timeout_ms < attempt.unclamped_timeout_ms
    return clamped and attempt.end_ms == attempt.start_ms + attempt.rpc_timeout_ms


def _spans(attempt: Attempt) -> Iterator[Span]:
    start, end, timeout = attempt.start_ms, attempt.end_ms, attempt.rpc_timeout_ms
    limit = (
        f"Timeout {in_ms(timeout)}, set by {attempt.timeout_set_by}" if timeout else "No timeout"
    )
    if _cut_short(attempt):
        tip = f"Timeout cut from {in_ms(attempt.unclamped_timeout_ms)} to the {in_ms(timeout)} left"
        yield "cut by the total", start + timeout, start + attempt.unclamped_timeout_ms, tip
    if start + timeout > end:
        yield "unused timeout", end, start + timeout, limit
    if attempt.wait_ms:
        tip = f"Wait {in_ms(attempt.wait_ms)}, from a nominal delay of {in_ms(attempt.delay_ms)}"
        yield "wait", start - attempt.wait_ms, start, tip
    kinds = {Code.OK: "OK", Code.DEADLINE_EXCEEDED: "no answer", None: "no answer"}
    tip = f"Attempt {attempt.number:,}: {start:,} to {in_ms(end)}\n{_result(attempt)}\n{limit}"
    yield kinds.get(attempt.code, "error"), start, end, tip


def _wait_not_made(trace: Trace) -> Iterator[Span]:
    if (retry := trace.not_made) and retry.wait_ms:
        tip = (
            f"A wait of {in_ms(retry.wait_ms)} would end too late, so the client does not begin it"
        )
        yield "wait not begun", trace.elapsed_ms, retry.start_ms, tip


def _result(attempt: Attempt) -> str:
    if attempt.code is None:
        return "never ends"
    return f"{attempt.code}, {roughly(attempt.end_ms - attempt.start_ms)}"


def _box(span: Span, y: float, pitch: float, extent: float) -> Row:
    kind, start, end, tip = span
    half = pitch * (0.14 if kind in ("wait", "wait not begun") else 0.36)
    kind = kind.replace("wait not begun", "cut by the total")  # one legend entry for both
    start = min(start, extent)
    end = min(max(end, start + extent / 160), extent)  # an instant still gets a sliver
    return {"kind": kind, "x": start, "x2": end, "y": y - half, "y2": y + half, "tip": tip}


def _deadline(total: int, extent: float) -> Row:
    inside = 0 < total <= extent
    text = (
        f"total timeout {roughly(total)}{'' if inside else ' →'}" if total else "no total timeout"
    )
    x = total if inside else extent
    align = "right" if not inside else "center" if x > 0.15 * extent else "left"
    return {"x": x, "inside": inside, "align": align, "text": text, "tip": text}
