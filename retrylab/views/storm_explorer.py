"""The explorer for one storm, or for several side by side. It can play them in time."""

from collections.abc import Mapping, Sequence
from textwrap import indent
from typing import Any

import ipywidgets as widgets

from ..core.durations import as_text, roughly
from ..core.outage import to_outage
from ..fleet.result import Storm
from ..fleet.storm import storm
from . import storm_chart
from .controls import UNSET, duration_slider, menu, seed_slider, settings_controls, slider, switch
from .explorer import Explorer, Values
from .figure import Figure

_FRAMES = 60
_STEPS = {
    "arrival_rate": [*range(0, 121, 10), 140, 160, 200, 240, 280, 320],
    "herd": [0, 100, 200, 500, 1000, 2000, 5000],
    "workers": [1, 2, 3, 5, 8, 10, 12, 15, 20, 30, 40, 50],
    "queue_limit": [0, 10, 20, 40, 60, 80, 100, 120, 150, 200, 300, 500, 1000],
}
_MENUS: dict[str, dict[str, Any]] = {
    "retry_budget": {
        "None": UNSET,
        "10 tokens, ratio 0.1": (10, 0.1),
        "100 tokens, ratio 0.5": (100, 0.5),
    },
    "breaker": {"None": UNSET, "20 failures, 5 s": (20, "5s"), "100 failures, 1 s": (100, "1s")},
}


def explore_storms(given: Storm | Mapping[str, Storm], front: Sequence[str] | None) -> Explorer:
    alone = isinstance(given, Storm)
    storms = {"": given} if isinstance(given, Storm) else dict(given)
    if not alone:
        storm_chart.side_by_side(storms)  # says why, if they cannot be compared
    first = next(iter(storms.values()))
    inputs = [each.settings.arguments() | each.arguments for each in storms.values()]
    # What differs between the storms is the point of the comparison, and gets no control.
    shared = [name for name in inputs[0] if all(each[name] == inputs[0][name] for each in inputs)]
    own = [name for name in first.settings.arguments() if name in shared]
    controls = settings_controls(first.settings, only=own)
    controls |= {name: c for name, c in _world_controls(first).items() if name in shared}

    def draw(values: Values) -> tuple[Figure, str]:
        results, calls = {}, []
        for name, each in storms.items():
            settings = each.settings.replace(**{key: values[key] for key in own})
            world: Values = each.arguments | {
                key: None if value == UNSET else value
                for key, value in values.items()
                if key in each.arguments
            }
            if "outage" in values:
                world["outage"] = as_text(each.world.outage_start // 1000), values["outage"]
            given = "".join(f"    {k}={v!r},\n" for k, v in world.items() if v or k in _STEPS)
            call = f"rl.storm(\n{indent(f'rl.{settings!r}', '    ')},\n{given})"
            results[name] = storm(settings, **world)
            if "time" in values:
                results[name] = results[name].up_to(time := f"{values['time']}ms")
                call += f".up_to({time!r})"
            calls.append(call if alone else f"{name!r}: {call},\n")
        if alone:
            return storm_chart.figure(results[""]), calls[0]
        return storm_chart.side_by_side(results), f"{{\n{''.join(calls)}}}"

    front = front or [
        n for n in ("arrival_rate", "outage", "queue_limit", "max_attempts") if n in controls
    ]
    if "time" not in front:
        return Explorer(draw, controls, front)
    end = max(len(each.column("attempts")) * each.world.bucket for each in storms.values()) // 1000
    controls["time"] = time = slider(
        "time", end, [end * n // _FRAMES for n in range(_FRAMES)], roughly
    )
    last = len(time.options) - 1
    play = widgets.Play(value=last, max=last, interval=150, show_repeat=False)
    widgets.link((time, "index"), (play, "value"))
    return Explorer(draw, controls, front, beside={"time": play})


def _world_controls(result: Storm) -> dict[str, widgets.ValueWidget]:
    start = result.arguments
    controls = {
        name: slider(name, start[name], steps)
        for name, steps in _STEPS.items()
        if not isinstance(start[name], list | tuple)
    }
    length = as_text(to_outage("outage", start["outage"]).length_ms)
    controls["outage"] = duration_slider("outage", length, "0 500ms 1s 2s 3s 5s 10s 20s 30s")
    service = as_text(int(result.world.service) // 1000)
    controls["service_time"] = duration_slider(
        "service_time", service, "10ms 20ms 50ms 100ms 200ms"
    )
    if start["quota"]:
        controls["quota"] = slider("quota", start["quota"], [20, 50, 100, 200, 500, 1000, 2000])
    controls |= {
        name: menu(name, start[name] or UNSET, options) for name, options in _MENUS.items()
    }
    controls["drop_expired"] = switch("drop_expired", start["drop_expired"])
    return controls | {"seed": seed_slider(start["seed"])}
