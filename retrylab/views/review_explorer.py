"""A box to paste or upload a config into, with its review and a timeline."""

import html
from collections.abc import Sequence
from dataclasses import replace

import ipywidgets as widgets

from ..configs.facts import CallFacts, quick_failure
from ..configs.finding import call_evidence, event_evidence
from ..configs.report import heading, tally
from ..configs.reviewing import Group, Review, review
from ..resources import DATA
from .controls import choice, duration_slider, slider
from .explorer import Explorer, Values
from .figure import Figure
from .show import chart


def figure(result: Review) -> Figure:
    """The evidence for one policy's gravest finding, or else its typical failure."""
    understood = [group for group in result.groups if group.facts]
    if not understood:
        problems = " ".join(finding.message for finding in result.findings)
        raise ValueError(f"The config has no settings to draw. {problems}")
    group = understood[min(result.shown, len(understood)) - 1]
    drawn = chart(_evidence(group))
    return replace(drawn, summary=f"{tally(result)} {heading(group)}: {drawn.summary}")


def _evidence(group: Group) -> object:
    facts, findings = group.facts, sorted(group.findings, key=lambda f: f.severity == "note")
    assert facts is not None
    evidence = next((finding.evidence for finding in findings if finding.evidence), None)
    if evidence is None and isinstance(facts, CallFacts):
        evidence = call_evidence(facts.policy, quick_failure(facts.policy))
    return (evidence or event_evidence(facts.policy)).run()  # type: ignore[arg-type]


def explore_review(start: Review, front: Sequence[str] | None) -> Explorer:
    """It begins with `start`, until something is pasted, uploaded or picked from the examples."""
    box = widgets.Textarea(description="config", rows=7, placeholder="Paste a config here")
    upload, report = widgets.FileUpload(description="Upload a file"), widgets.HTML()
    policy = slider("policy", 1, [2], str)

    def draw(values: Values) -> tuple[Figure, str]:
        report.value = ""
        source = values["config"] or (upload.value and bytes(upload.value[0].content))
        options = {"client": values["client"], "handler_time": values["handler_time"]}
        # As bytes, so that a pasted word can never be taken for a path on the server.
        content = source.encode() if isinstance(source, str) else source
        result = review(content, **options) if content else start
        report.value = f"<pre>{html.escape(repr(result))}</pre>"
        count = max(sum(bool(group.facts) for group in result.groups), 2)
        if count != len(policy.options):
            policy.options = [(str(n), n) for n in range(1, count + 1)]
        given = ", ".join(f"{name}={value!r}" for name, value in options.items())
        call = f"rl.review({source!r}, {given})" if source else "review"
        return figure(result.showing(policy.value)), f"{call}.showing({policy.value})"

    controls = {
        "config": box,
        "policy": policy,
        "client": choice("client", "java", ("java", "grpc")),
        "handler_time": duration_slider(
            "handler_time", "0", "0 5s 30s 2min 15min", zero="not given"
        ),
    }
    samples = sorted(path for path in (DATA / "samples").iterdir() if path.suffix != ".md")
    presets = {path.name: {"config": path.read_text(encoding="utf-8")} for path in samples}
    explorer = Explorer(draw, controls, front or ("config", "policy"), presets, {"policy": upload})
    explorer.children = (*explorer.children[:2], report, *explorer.children[2:])

    def use_upload(_: object) -> None:
        box.value = ""
        explorer.refresh()

    upload.observe(use_upload, "value")
    return explorer
