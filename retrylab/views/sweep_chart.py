"""A heat map of where a system recovers."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..fleet.sweep import Sweep
from .figure import Figure
from .kept import kept
from .style import SUCCESS, TIMEOUT, alt, finish, rows


@kept
def spec(across: str, up: str) -> dict[str, Any]:
    def axis(title: str) -> alt.Axis:
        return alt.Axis(title=title, labelAngle=0, labelLimit=120)

    cells = rows("cells").encode(
        alt.X("x:N", sort=None, axis=axis(across)),
        alt.Y("y:N", sort=None, axis=axis(up), scale=alt.Scale(reverse=True)),
    )
    shades = alt.Scale(domain=[0, 0.5, 1], range=[TIMEOUT, "#F0E442", SUCCESS])
    layers = [
        cells.mark_rect(stroke="white", opacity=0.75).encode(
            alt.Fill("share:Q", scale=shades, legend=None)
        ),
        cells.mark_text().encode(text="text:N"),
    ]
    return finish(alt.layer(*layers), left=110, top=8, bottom=50)


def figure(sweep: Sweep) -> Figure:
    if not 1 <= len(sweep.grid) <= 2:
        raise ValueError("A heat map needs a grid of one or two settings. Use to_frame() for more.")
    across, up = [*sweep.grid, ""][:2]
    cells = []
    for point, outcomes in sweep.cells:
        x, y = [*map(str, point), ""][:2]
        recovered = sum(outcome.recovered for outcome in outcomes)
        text = f"{recovered}/{len(outcomes)}"
        cells.append({"x": x, "y": y, "share": recovered / len(outcomes), "text": text})
    summary = f"{sweep!r} Each cell counts the seeds on which the service recovered."
    return Figure(partial(spec, across, up), {"cells": cells}, summary)
