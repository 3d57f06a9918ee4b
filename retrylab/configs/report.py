"""A review as text for people, and as JSON for programs."""

import json
import math
import textwrap
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..core.settings import RetrySettings
from ..core.words import counted

if TYPE_CHECKING:
    from .reviewing import Group, Review

_NAMES_SHOWN = 4


def tally(review: "Review") -> str:
    counts = [(review.count(severity), severity) for severity in ("error", "warning", "note")]
    words = [counted(count, severity) for count, severity in counts if count]
    return f"{', '.join(words)}." if words else "No findings."


def heading(group: "Group") -> str:
    first, *others = group.names or [""]
    service = first.rpartition("/")[0]
    shown = [first, *(name.removeprefix(f"{service}/") for name in others[: _NAMES_SHOWN - 1])]
    more = len(group.names) - len(shown)
    return ", ".join(shown) + f" and {more:,} more" * (more > 0)


def as_text(review: "Review") -> str:
    lines: list[str] = []
    for (file, read_as), groups in groupby(review.groups, lambda g: (g.file, g.read_as)):
        lines += [f"Read {file} as {read_as}.", ""] if read_as else []
        for group in groups:
            lines += [*_lines(group), ""]
    # A name from a file must not be able to move the cursor, or to start a line of its own.
    shown = ("".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in lines)
    return "\n".join([*shown, tally(review)])


def _lines(group: "Group") -> list[str]:
    def row(label: str, text: str) -> list[str]:
        return textwrap.wrap(text, 98, initial_indent=f"  {label:<16}", subsequent_indent=" " * 18)

    lines = [heading(group)] if group.names else []
    if group.facts:
        policy = " ".join(repr(group.facts.policy).split()).replace("( ", "(").replace(", )", ")")
        lines += row("Understood", policy) + row("Implied", "; ".join(group.implied))
        lines += [line for item in group.facts.in_words().items() for line in row(*item)]
    for finding in group.findings:
        lines += row(finding.severity.upper(), f"{finding.message} [{finding.rule}]")
        lines += row("  evidence", finding.evidence.text if finding.evidence else "")
        lines += row("  fix", f"{finding.fix} See lesson {finding.lesson}." * bool(finding.lesson))
    return lines or ["It lists no retry settings."]


def as_json(review: "Review") -> str:
    return json.dumps({"groups": list(map(_record, review.groups))}, indent=2, allow_nan=False)


def _record(group: "Group") -> dict[str, Any]:
    record = vars(group) | {"policy": None}
    record["findings"] = [
        vars(f) | {"evidence": f.evidence and f.evidence.text} for f in group.findings
    ]
    if group.facts:
        figures = {
            k: None if v == math.inf else v for k, v in vars(group.facts).items() if k != "policy"
        }
        policy = group.facts.policy
        kind = "client" if isinstance(policy, RetrySettings) else policy.kind
        record |= {"facts": figures, "policy": {"kind": kind} | policy.arguments()}
    return record
