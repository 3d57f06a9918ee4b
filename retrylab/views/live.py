"""A chart that stays on the page and is sent only new rows. It needs no network."""

from functools import cache
from pathlib import Path

import anywidget
import ipywidgets
import traitlets
import vl_convert

from .figure import Figure
from .kept import kept

_HERE = Path(__file__).parent


class _Vega(anywidget.AnyWidget):
    """Carries Vega to the browser, once for each kernel. It is never shown."""

    _esm = "export default {}"
    source = traitlets.Unicode().tag(sync=True)


@kept
def bundle() -> str:
    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


@cache
def _vega() -> _Vega:
    return _Vega(source=bundle())


class LiveChart(anywidget.AnyWidget):
    _esm = (_HERE / "live.js").read_text(encoding="utf-8")
    _css = (_HERE / "live.css").read_text(encoding="utf-8")
    vega = traitlets.Instance(_Vega).tag(sync=True, **ipywidgets.widget_serialization)
    spec = traitlets.Dict().tag(sync=True)
    # One trait, so that a slider move is one message and words never lag the chart.
    frame = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        super().__init__(vega=_vega())

    def show(self, figure: Figure) -> None:
        self.spec = figure.spec()  # sent only when it differs, which is seldom
        self.frame = {"words": figure.summary, "rows": figure.rows}

    def show_problem(self, message: str) -> None:
        self.frame = {"words": message, "rows": None}
