"""A counterexample as a sequence diagram."""

from functools import partial
from typing import Any

from ..idempotency.verdict import Verdict
from .figure import Figure, Row
from .kept import kept
from .style import ERROR, INK, MUTED, SUCCESS, TIMEOUT, WAIT, alt, finish, rows

_ROW_HEIGHT = 24
_MARKS = {
    "start": ("circle", WAIT),
    "step": ("triangle-right", INK),
    "fault": ("M-1-1L1 1M-1 1L1-1", TIMEOUT),
    "error": ("square", ERROR),
    "ack": ("diamond", SUCCESS),
}


@kept
def spec(steps: int) -> dict[str, Any]:
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, 1]))
    y = alt.Y("number:Q", axis=None, scale=alt.Scale(domain=[steps + 0.5, 0.5], nice=False))
    lifelines, story = rows("lifelines").encode(x), rows("story").encode(y)
    colour = alt.expr("datum.colour")
    layers = [
        lifelines.mark_rule(color=MUTED, strokeDash=[3, 3]),
        lifelines.mark_text(dy=-10, fontWeight="bold").encode(y=alt.value(0), text="name:N"),
        story.mark_rule(strokeWidth=1.5).encode(x, x2="origin:Q"),
        story.mark_point(size=110, opacity=1, strokeWidth=3, fill=colour, stroke=colour).encode(
            x, alt.Shape("shape:N", scale=None), tooltip="text:N"
        ),
        story.mark_text(align="left", limit=400, fontWeight=alt.expr("datum.weight")).encode(
            x=alt.value(-400), text="text:N"
        ),
    ]
    return finish(alt.layer(*layers), steps * _ROW_HEIGHT, left=416, right=10, bottom=10)


def figure(verdict: Verdict) -> Figure:
    if not verdict.steps:
        raise ValueError(f"There is no counterexample to draw. {verdict.headline}")
    deliveries = list(dict.fromkeys(step.delivery for step in verdict.steps))
    services = list(dict.fromkeys(step.target for step in verdict.steps if step.target))
    # A delivery's number needs less room than a service's name.
    widths = dict.fromkeys(deliveries, 1.0) | dict.fromkeys(services, 2.0)
    place, used = {}, 0.0
    for name, width in widths.items():
        place[name], used = (used + width / 2) / sum(widths.values()), used + width

    shown, story = verdict.shown or len(verdict.steps), []
    for number, step in enumerate(verdict.steps[:shown], start=1):
        shape, colour = _MARKS[step.kind]
        story.append(
            {
                "number": number,
                "origin": place[step.delivery],
                "x": place[step.target or step.delivery],
                "shape": shape,
                "colour": colour,
                "text": f"{number}. {_short(step.delivery)} {step.text}",
                "weight": "bold" if step.kind == "fault" else "normal",
            }
        )
    lifelines: list[Row] = [{"x": x, "name": _short(name)} for name, x in place.items()]
    ended = shown == len(verdict.steps)
    summary = verdict.headline if ended else f"Step {shown}. {verdict.steps[shown - 1]}."
    return Figure(
        partial(spec, len(verdict.steps)), {"lifelines": lifelines, "story": story}, summary
    )


def _short(name: object) -> str:
    return name if isinstance(name, str) else f"D{name}" if name else "job"
