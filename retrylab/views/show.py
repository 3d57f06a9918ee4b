"""The two ways to look at any result: as a picture, or with sliders."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from reprlib import repr as brief
from typing import Any

from ..core.checks import instance
from ..core.settings import RetrySettings
from ..rpc.calls import Calls
from ..rpc.trace import Trace
from . import backoff_chart, calls_chart, client_explorers, timeline_chart
from .explorer import Explorer
from .figure import Figure

_VIEWS: dict[type, tuple[Callable[[Any], Figure], Callable[..., Explorer]]] = {
    RetrySettings: (backoff_chart.figure, client_explorers.explore_backoff),
    Trace: (timeline_chart.figure, client_explorers.explore_timeline),
    Calls: (calls_chart.figure, client_explorers.explore_calls),
}


def chart(result: object, title: str = "") -> Figure:
    """A picture of settings or of a result. It stays in the notebook when that is saved."""
    return replace(_views(result)[0](result), title=instance("title", title, str))


def explore(result: object, controls: Sequence[str] | None = None) -> Explorer:
    """The same chart, live, with a control for each input. `controls` names those shown first."""
    return _views(result)[1](result, controls)


def _views(result: object) -> tuple[Callable[[Any], Figure], Callable[..., Explorer]]:
    if type(result) not in _VIEWS:
        kinds = ", ".join(kind.__name__ for kind in _VIEWS)
        raise TypeError(f"result must be one of {kinds}, not {brief(result)}.")
    return _VIEWS[type(result)]
