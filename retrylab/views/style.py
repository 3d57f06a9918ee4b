"""One look for every chart. Colours are Okabe and Ito's, which colour-blind readers tell apart."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..head_start import import_jsonschema

if TYPE_CHECKING:
    import altair as alt
else:

    class _Altair:
        """Imported on first use. Specs are kept on disk, so most kernels never need it."""

        def __getattr__(self, name: str) -> Any:
            import_jsonschema()
            return getattr(import_module("altair"), name)

    alt = _Altair()

SUCCESS = "#009E73"
ERROR = "#E69F00"
TIMEOUT = "#D55E00"
WAIT = "#56B4E9"
LOAD = "#1486CC"  # their blue, lightened to show in the dark theme
SET_ASIDE = "#CC79A7"
MUTED = "#909090"
# See-through, yet strong enough for a projector in either theme.
PALE_MUTED, PALE_TIMEOUT = f"{MUTED}60", f"{TIMEOUT}60"
INK = "currentColor"  # the notebook theme's text colour, and black in a picture

WIDTH = 800  # of the whole figure, margins included
HEIGHT = 210  # of the plot

# The guide counts in milliseconds, so axes do too until the numbers grow long.
_TIME_LABEL = (
    "datum.value == 0 ? '0' : {end} <= 20000 ? format(datum.value, ',') + ' ms' : "
    "{end} <= 1200000 ? format(datum.value / 1000, ',') + ' s' : "
    "format(datum.value / 60000, ',.3~r') + ' min'"
)
_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": 13, "titleFontSize": 13}
_CONFIG = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "background": "transparent",
    "aria": False,  # the figure as a whole has a text alternative
    "view": {"stroke": None},
    "text": {"color": INK, "fontSize": 13},
    "rule": {"color": INK},
    "axis": _TEXT
    | {"gridColor": MUTED, "gridOpacity": 0.25, "titleFontWeight": "normal", "titlePadding": 8},
    "legend": _TEXT
    | {"orient": "bottom", "title": None, "offset": 12, "labelLimit": 300, "columnPadding": 16},
    "title": {"anchor": "start", "fontSize": 16, "subtitleFontSize": 13, "offset": 26},
}


def rows(name: str) -> alt.Chart:
    """A layer whose rows arrive later, under this name."""
    return alt.Chart(alt.NamedData(name))


def time_axis(title: str, scale: str = "x", ticks: int = 6) -> alt.Axis:
    label = _TIME_LABEL.format(end=f"domain('{scale}')[1]")
    return alt.Axis(title=title, labelExpr=label, tickCount=ticks, tickMinStep=1)


def colours(meanings: Mapping[str, str]) -> alt.Scale:
    return alt.Scale(domain=list(meanings), range=list(meanings.values()))


def finish(chart: alt.TopLevelMixin, height: int = HEIGHT, **margins: int) -> dict[str, Any]:
    """The Vega-Lite spec. Its size is fixed, so that nothing jumps while a slider moves."""
    padding = {"left": 80, "right": 30, "top": 24, "bottom": 78} | margins
    spec = chart.to_dict(validate=False)  # slow; the tests validate every spec
    if "layer" in spec:
        spec |= {"width": WIDTH - padding["left"] - padding["right"], "height": height}
    else:  # Vega gives side-by-side panels no width of their own, so the margin makes the room
        padding["right"] = WIDTH - padding["left"]
    return spec | {"config": _CONFIG, "padding": padding, "autosize": {"type": "none"}}
