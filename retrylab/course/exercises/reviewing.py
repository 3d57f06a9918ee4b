"""Lesson 12. `review` is the judge."""

from typing import TYPE_CHECKING, Any

import retrylab as rl

from ...core.checks import instance
from ...core.durations import roughly
from ...resources import DATA
from . import require

if TYPE_CHECKING:
    from ...configs.reviewing import Review


def _review(text: Any, **options: Any) -> "Review":
    return rl.review(instance("The answer", text, str).encode(), **options)


def _sound(text: Any, **options: Any) -> Any:
    """The facts of a config's one policy, provided that it draws no warning."""
    result = _review(text, **options)
    for finding in result.findings:
        require(finding.severity == "note", f"{finding.message} {finding.fix}")
    require(len(result.groups) == 1 and result.groups[0].facts, "Keep it to one policy.")
    return result.groups[0].facts


def repair_the_java(answer: Any) -> str:
    facts = _sound(answer)
    lasts, longest = facts.longest_outage_ms, getattr(facts, "longest_ms", None)
    require(longest, "Keep it a Java RetrySettings.")
    require(lasts >= 10_000, f"It stops trying after about {roughly(lasts)}, and must last 10 s.")
    require(facts.longest_ms <= 30_000, f"A call can take {roughly(facts.longest_ms)}.")
    return "No warnings, and it does what its author meant."


def repair_the_subscription(answer: Any) -> str:
    lasts = _sound(answer, handler_time="45s").longest_outage_ms
    require(lasts >= 1_800_000, f"Messages are set aside after {roughly(lasts)}, not 30 minutes.")
    return "Slow jobs finish, outages pass, and poison is kept."


def break_the_build(answer: Any) -> str:
    name = "shop.Catalog/Search"
    before = _review((DATA / "samples" / "service_config.json").read_text(encoding="utf-8"))[name]
    result = _review(answer)
    require(not result.count("error"), "Keep the file valid: a syntax error is too easy.")
    require(not result.count("warning"), "The review alone warns about that. Be more subtle.")
    after = result[name]
    worse = after.longest_outage_ms < before.longest_outage_ms or after.codes != before.codes
    worse |= after.amplification > before.amplification or after.longest_ms > before.longest_ms
    require(worse, "The notebook still passes. Make Search give up sooner, or try more often.")
    return "The review finds nothing wrong, and only your own requirements catch it."
