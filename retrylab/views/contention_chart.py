"""The work and the time that each jitter strategy costs, as more clients compete."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..fleet.contention import Contention
from .figure import Figure
from .kept import kept
from .style import ERROR, HEIGHT, LOAD, MUTED, SET_ASIDE, WAIT, alt, finish, rows

_COLOURS = [MUTED, ERROR, LOAD, WAIT, SET_ASIDE]


@kept
def spec(strategies: tuple[str, ...]) -> dict[str, Any]:
    def panel(field: str, title: str, scale: alt.Scale) -> Any:
        base = rows("points").encode(
            alt.X("clients:Q", axis=alt.Axis(title="Competing clients", tickCount=4, grid=False)),
            alt.Y(
                f"{field}:Q",
                axis=alt.Axis(title=title, tickCount=4, labelExpr="format(datum.value, ',')"),
                scale=scale,
            ),
            alt.Color("strategy:N", scale=alt.Scale(domain=strategies, range=_COLOURS)),
        )
        points = base.mark_point(filled=True, size=70, opacity=1).encode(
            alt.Shape("strategy:N", scale=alt.Scale(domain=strategies))
        )
        return (base.mark_line() + points).properties(width=300, height=HEIGHT)

    work = panel("writes", "Writes in all", alt.Scale())
    time = panel("seconds", "Seconds until all are done (log)", alt.Scale(type="log"))
    return finish(alt.hconcat(work, time, spacing=90, bounds="flush"), top=12)


def figure(result: Contention) -> Figure:
    points = [p._asdict() | {"seconds": p.time_ms / 1000} for p in result.points]
    most = max(point.clients for point in result.points)
    crowded = [point for point in result.points if point.clients == most]
    words = "; ".join(f"{p.strategy} {p.writes:,.0f} in {p.time_ms / 1000:.1f} s" for p in crowded)
    names = tuple(dict.fromkeys(point.strategy for point in result.points))
    return Figure(partial(spec, names), {"points": points}, f"Writes with {most} clients: {words}.")
