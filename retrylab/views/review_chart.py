"""The evidence for one policy of a review."""

from dataclasses import replace

from ..configs.facts import CallFacts, quick_failure
from ..configs.finding import Evidence, call_evidence, event_evidence
from ..configs.report import heading, tally
from ..configs.reviewing import Group, Review
from .figure import Figure
from .show import chart


def figure(result: Review) -> Figure:
    understood = [group for group in result.groups if group.facts]
    if not understood:
        problems = " ".join(finding.message for finding in result.findings)
        raise ValueError(f"The config has no settings to draw. {problems}")
    group = understood[min(result.shown, len(understood)) - 1]
    evidence = _evidence(group)
    drawn = chart(evidence.run())
    words = f"{evidence.text} Only the start is drawn." if evidence.cut_short else drawn.summary
    return replace(drawn, summary=f"{tally(result)} {heading(group)}: {words}")


def _evidence(group: Group) -> Evidence:
    """For the gravest finding, or else the policy's typical failure."""
    facts, findings = group.facts, sorted(group.findings, key=lambda f: f.severity == "note")
    assert facts is not None
    if evidence := next((finding.evidence for finding in findings if finding.evidence), None):
        return evidence
    if isinstance(facts, CallFacts):
        return call_evidence(facts.policy, quick_failure(facts.policy))
    return event_evidence(facts.policy)
