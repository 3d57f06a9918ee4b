"""The two ways to look at any result: as a picture, or with sliders."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from ..core.checks import instance, listed
from ..rpc.trace import Trace
from .figure import Figure

if TYPE_CHECKING:
    from .explorer import Explorer

# By name, so that a lesson imports only the views and engines that it uses.
_VIEWS = {
    "RetrySettings": ("backoff_chart:figure", "client_explorers:explore_backoff"),
    "Trace": ("timeline_chart:figure", "client_explorers:explore_timeline"),
    "Calls": ("calls_chart:figure", "client_explorers:explore_calls"),
    "Storm": ("storm_chart:figure", "storm_explorer:explore_storms"),
    "dict": ("storm_chart:side_by_side", "storm_explorer:explore_storms"),
    "Review": ("review_chart:figure", "review_explorer:explore_review"),
    "Sweep": ("sweep_chart:figure", ""),
    "Contention": ("contention_chart:figure", ""),
    "Verdict": ("sequence_chart:figure", "sequence_explorer:explore_verdict"),
    "Run": ("delivery_chart:figure", "delivery_explorer:explore_delivery"),
}


def chart(result: object, title: str = "", *, over: Trace | None = None) -> Figure:
    """A picture of settings or of a result. It stays in the notebook when that is saved.

    `over` lays a recorded call over the timeline that predicts it.
    """
    if over is None:
        figure: Figure = _view(result, 0)(result)
    else:
        from . import overlay_chart

        figure = overlay_chart.figure(
            instance("result", result, Trace), instance("over", over, Trace)
        )
    return replace(figure, title=instance("title", title, str))


def explore(result: object, controls: Sequence[str] | None = None) -> "Explorer":
    """The same chart, live, with a control for each input. `controls` names those shown first."""
    front = None if controls is None else listed("controls", controls)
    explorer: Explorer = _view(result, 1)(result, front)
    return explorer


def _view(result: object, which: int) -> Any:
    views = {kind: names[which] for kind, names in _VIEWS.items() if names[which]}
    if (kind := type(result).__name__) not in views:
        kinds = ", ".join(views).replace("dict", "a dict of storms")
        raise TypeError(f"result must be one of {kinds}, not {brief(result)}.")
    return resolve_name(f"{__package__}.{views[kind]}")
