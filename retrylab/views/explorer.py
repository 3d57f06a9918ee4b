"""Controls around a live chart."""

import html
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import ipywidgets as widgets

from ..core.checks import one_of
from ..core.quiet import quietly
from ..resources import RECORDING
from .figure import Figure, MimeBundle
from .live import LiveChart
from .style import WIDTH

Values = dict[str, Any]
Draw = Callable[[Values], tuple[Figure, str]]  # gives the figure, and the code behind it
_NO_PRESET = "Your own settings"


class Explorer(widgets.VBox):  # type: ignore[misc]
    """Shows the `front` controls above the chart, and folds the others away below it."""

    def __init__(
        self,
        draw: Draw,
        controls: Mapping[str, widgets.ValueWidget],
        front: Sequence[str],
        presets: Mapping[str, Values] | None = None,
        beside: Mapping[str, widgets.DOMWidget] | None = None,
    ) -> None:
        above = [controls[one_of("controls", name, controls)] for name in front]
        below = [control for control in controls.values() if control not in above]
        self.controls, self.presets, self._draw = controls, presets or {}, draw
        self.figure: Figure | None = None
        self.problem: Exception | None = None
        self.chart, self.code = LiveChart(), widgets.HTML()
        self.preset = widgets.Dropdown(description="Example", options=[_NO_PRESET, *self.presets])
        self.source, self._quiet = "", False
        self.refresh()
        if self.problem:
            raise self.problem

        self.preset.observe(self._apply_preset, "value")
        for control in controls.values():
            control.observe(self.refresh, "value")
        for name, extra in (beside or {}).items():
            above.insert(above.index(controls[name]) + 1, extra)
        folds = {"More settings": _grid(below)} if below else {}
        folds["Code for these settings"] = self.code
        super().__init__(
            [
                _grid([self.preset, *above] if presets else above),
                self.chart,
                widgets.Accordion(list(folds.values()), titles=list(folds)),
            ],
            layout={"max_width": f"{WIDTH + 20}px"},
            _dom_classes=["retrylab-explorer"],
        )

    @property
    def values(self) -> Values:
        return {name: control.value for name, control in self.controls.items()}

    def refresh(self, _: object = None) -> None:
        if self._quiet:
            return
        values = self.values
        try:
            with quietly():  # a learner's handler may print at every move of a slider
                self.figure, self.source = self._draw(values)
        except Exception as problem:  # raised in a widget's callback, it would show nowhere
            self.figure, self.problem, self.source = None, problem, ""
            self.chart.show_problem(str(problem))
        else:
            self.problem = None
            self.chart.show(self.figure)
        self.code.value = f"<pre>{html.escape(self.source)}</pre>"
        matching = [
            name for name, preset in self.presets.items() if preset.items() <= values.items()
        ]
        self._set_quietly({self.preset: matching[0] if matching else _NO_PRESET})

    def _apply_preset(self, _: object) -> None:
        if not self._quiet:
            preset = self.presets.get(self.preset.value, {})
            self._set_quietly({self.controls[name]: value for name, value in preset.items()})
            self.refresh()

    def _set_quietly(self, changes: Mapping[widgets.ValueWidget, Any]) -> None:
        self._quiet = True
        try:
            for control, value in changes.items():
                control.value = value
        finally:
            self._quiet = False

    def __repr__(self) -> str:
        return f"Explorer: run this cell for the sliders.\n{self.figure or self.problem}"

    def _repr_mimebundle_(self, **options: Any) -> MimeBundle:
        if self.figure and os.environ.get(RECORDING):
            still = replace(self.figure, title="Run this cell for the sliders")
            data, metadata = still._repr_mimebundle_()
        else:
            data, metadata = super()._repr_mimebundle_(**options), {}
        return data | {"text/plain": repr(self)}, metadata


def _grid(controls: Sequence[widgets.DOMWidget]) -> widgets.GridBox:
    for control in controls:
        control.layout.width = "auto"
        control.style.description_width = "166px"
    columns = "repeat(auto-fill, minmax(360px, 1fr))"
    return widgets.GridBox(
        controls, layout={"grid_template_columns": columns, "grid_auto_flow": "row dense"}
    )
