"""Sliders and menus. Each also offers the value that it starts from, however unusual."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as widgets

from ..core.codes import CODES
from ..core.durations import as_text, in_ms, roughly, to_ms
from ..core.settings import JITTERS, RetrySettings
from ..rpc.servers import Script, flaky, hang, reply
from .explorer import Values

_ARGUMENTS = tuple(RetrySettings().arguments())
UNSET = "unset"  # a slider cannot hold None
_DELAYS = "0 10ms 20ms 50ms 100ms 150ms 200ms 300ms 400ms 500ms 750ms 1s 2s 3s 5s 10s 30s 60s"
_TIMEOUTS = (
    "0 100ms 200ms 300ms 500ms 750ms 1s 1500ms 2s 2500ms 3s 3500ms 4s 4500ms 5s 5500ms 6s 7s 8s "
    "9s 10s 15s 20s 30s 60s"
)
_MULTIPLIERS = (1, 1.1, 1.2, 1.3, 1.5, 2, 2.5, 3, 4, 5)
_CODE_SETS: list[list[str]] = [
    ["DEADLINE_EXCEEDED", "UNAVAILABLE"],
    ["UNAVAILABLE"],
    ["DEADLINE_EXCEEDED"],
    ["RESOURCE_EXHAUSTED", "UNAVAILABLE"],
    sorted(CODES[1:]),
    [],
]
_UNAVAILABLE = reply("UNAVAILABLE", "120ms")
SERVERS: dict[str, Script] = {
    "Hangs": (hang(),),
    "UNAVAILABLE after 120 ms": (_UNAVAILABLE,),
    "UNAVAILABLE after 10 ms": (reply("UNAVAILABLE", "10ms"),),
    "UNAVAILABLE twice, then OK": (_UNAVAILABLE, _UNAVAILABLE, reply("OK", "120ms")),
    "UNAVAILABLE, NOT_FOUND": (_UNAVAILABLE, reply("NOT_FOUND", "120ms")),
    "RESOURCE_EXHAUSTED": (reply("RESOURCE_EXHAUSTED", "120ms"),),
    "Hangs once, then OK": (hang(), reply("OK", "120ms")),
    "OK after 2 s": (reply("OK", "2s"),),
    "Flaky: 80% fail, in about 400 ms": (flaky(0.8, "400ms"),),
}


def slider(
    name: str, value: Any, steps: Iterable[Any], label: Callable[[Any], str] = "{:,}".format
) -> widgets.SelectionSlider:
    options = [(label(step), step) for step in sorted({value, *steps})]
    return widgets.SelectionSlider(description=name, options=options, value=value)


def duration_slider(
    name: str, value: str | None, steps: str, zero: str = "0", unset: bool = False
) -> widgets.SelectionSlider:
    """Its values are durations as text, ready to be passed on. `unset` adds a step for None."""
    times = sorted({to_ms(name, step) for step in (value, *steps.split()) if step})
    options = [(_exact_label(ms) if ms else zero, as_text(ms)) for ms in times]
    return widgets.SelectionSlider(
        description=name,
        options=[(UNSET, UNSET)] * unset + options,
        value=as_text(to_ms(name, value)) if value else UNSET,
    )


def _exact_label(ms: int) -> str:
    return roughly(ms) if ms % 100 == 0 else in_ms(ms)


def menu(name: str, value: Any, options: Mapping[str, Any]) -> widgets.Dropdown:
    own = {} if value in options.values() else {"As in the cell above": value}
    return widgets.Dropdown(description=name, options=[*(own | {**options}).items()], value=value)


def choice(name: str, value: Any, words: Iterable[str]) -> widgets.Dropdown:
    return menu(name, value, {word: word for word in words})


def switch(name: str, value: bool) -> widgets.Dropdown:
    return menu(name, value, {"True": True, "False": False})


def percent_slider(name: str, value: float, steps: Iterable[float]) -> widgets.SelectionSlider:
    return slider(name, value, steps, lambda share: f"{100 * share:g}%")


def seed_slider(seed: int | None) -> widgets.SelectionSlider:
    return slider("seed", 1 if seed is None else seed, range(1, 31), str)


def settings_controls(
    settings: RetrySettings, only: Iterable[str] = _ARGUMENTS
) -> dict[str, widgets.ValueWidget]:
    """One control for each argument of RetrySettings."""
    start = settings.arguments()
    code_sets = {
        "Every error" if len(codes) > 2 else ", ".join(codes) or "None": codes
        for codes in _CODE_SETS
    }

    def control(name: str) -> widgets.ValueWidget:
        if name.endswith("delay"):
            return duration_slider(name, start[name], _DELAYS)
        if name.endswith("timeout"):
            return duration_slider(name, start[name], _TIMEOUTS, zero="0 (none)")
        if name.endswith("multiplier"):
            return slider(name, start[name], _MULTIPLIERS, "× {:g}".format)
        if name == "max_attempts":
            return slider(name, start[name], [*range(11), 15, 20], lambda n: str(n or "0 (none)"))
        if name == "jitter":
            return choice(name, start[name], JITTERS)
        return menu(name, start[name], code_sets).add_class("retrylab-wide")

    return {name: control(name) for name in only}


def settings_from(values: Values) -> RetrySettings:
    return RetrySettings(**{name: values[name] for name in _ARGUMENTS})
