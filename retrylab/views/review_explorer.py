"""A box to paste or upload a config into, with its review and a timeline."""

import html
from collections.abc import Sequence
from functools import lru_cache

import ipywidgets as widgets

from ..configs.reviewing import Review
from ..resources import DATA
from .controls import choice, duration_slider, slider
from .explorer import Explorer, Values
from .figure import Figure
from .review_chart import figure


def explore_review(start: Review, front: Sequence[str] | None) -> Explorer:
    """It reviews what `start` did, until something is pasted, uploaded or picked."""
    box = widgets.Textarea(description="config", rows=7, placeholder="Paste a config here")
    upload, report = widgets.FileUpload(description="Upload a file"), widgets.HTML()
    policy = slider("policy", start.shown, [1, 2], str)
    reviewed = lru_cache(maxsize=1)(start.replace)  # moving `policy` need not read it again

    def draw(values: Values) -> tuple[Figure, str]:
        report.value = ""
        changes = {"client": values["client"], "handler_time": values["handler_time"]}
        # As bytes, so that a pasted word can never be taken for a path on the server.
        if source := values["config"].encode() or (upload.value and bytes(upload.value[0].content)):
            changes["source"] = source
        result = start if changes == at_first else reviewed(**changes)  # its file may have gone
        report.value = f"<pre>{html.escape(repr(result))}</pre>"
        count = max(sum(bool(group.facts) for group in result.groups), 2)
        if count != len(policy.options):
            shown = min(policy.value, count)
            policy.options, policy.value = [(str(n), n) for n in range(1, count + 1)], shown
        if values["config"]:
            changes["source"] = values["config"]
        given = ", ".join(f"{name}={value!r}" for name, value in changes.items())
        call = f"rl.review({given})" if source else f"review.replace({given})"
        return figure(result.showing(policy.value)), f"{call}.showing({policy.value})"

    slowest = start.arguments["handler_time"] or "0"
    controls = {
        "config": box,
        "policy": policy,
        "client": choice("client", start.arguments["client"], ("java", "grpc")),
        "handler_time": duration_slider(
            "handler_time", slowest, "0 5s 30s 2min 15min", zero="not given"
        ),
    }
    at_first = {name: controls[name].value for name in ("client", "handler_time")}
    samples = sorted(path for path in (DATA / "samples").iterdir() if path.suffix != ".md")
    presets = {path.name: {"config": path.read_text(encoding="utf-8")} for path in samples}
    explorer = Explorer(draw, controls, front or ("config", "policy"), presets, {"policy": upload})
    explorer.children = (*explorer.children[:2], report, *explorer.children[2:])

    def use_upload(_: object) -> None:
        box.value = ""
        explorer.refresh()

    upload.observe(use_upload, "value")
    return explorer
