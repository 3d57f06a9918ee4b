"""`review`: what a configuration will do, and what is wrong with it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.checks import instance, whole_number
from ..core.durations import Duration, to_ms
from ..core.settings import RetrySettings
from ..events.policy import EventPolicy
from . import report
from .call_findings import call_findings
from .entry import Config, ConfigError, Entry, Policy
from .event_findings import event_findings
from .facts import CallFacts, Facts, facts_of
from .finding import Finding
from .loading import Source, read

if TYPE_CHECKING:
    import pandas as pd

Reviewable = Source | Policy | Mapping[str, Policy]


@dataclass
class Group:
    """The names in one file that share a policy. With no facts, it was not understood."""

    file: str
    read_as: str
    names: list[str]
    facts: Facts | None = None
    implied: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


@dataclass(repr=False)
class Review:
    groups: list[Group]
    arguments: dict[str, Any]  # of `review`
    shown: int = 1

    def replace(self, **changes: Any) -> "Review":
        """The review that some other arguments give."""
        return review(**self.arguments | changes)

    def showing(self, number: int) -> "Review":
        """The same review, with a chart of this policy, counted from 1."""
        return replace(self, shown=whole_number("number", number, 1, 10**6))

    @property
    def findings(self) -> list[Finding]:
        return [finding for group in self.groups for finding in group.findings]

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def __getitem__(self, name: str) -> Any:
        """The facts about one name. A method falls back on its service's "*"."""
        by_name = {each: group for group in self.groups for each in group.names}
        group = by_name.get(name) or by_name.get(f"{name.rpartition('/')[0]}/*")
        if group is None:
            close = "".join(f" It has {near!r}." for near in get_close_matches(name, by_name, n=1))
            unread = "".join(f" {g.findings[0].message}" for g in self.groups if not g.names)
            raise ConfigError(f"The config has no settings for {name!r}.{close}{unread}")
        if group.facts is None:
            raise ConfigError(f"{name!r} is not understood: {group.findings[0].message}")
        return group.facts

    def to_frame(self) -> "pd.DataFrame":
        """One row for each finding."""
        import pandas as pd

        columns = ["file", "names", "severity", "rule", "message", "fix", "lesson"]
        rows = [
            (g.file, g.names, f.severity, f.rule, f.message, f.fix, f.lesson)
            for g in self.groups
            for f in g.findings
        ]
        return pd.DataFrame(rows, columns=columns)

    def __repr__(self) -> str:
        return report.as_text(self)


def review(
    source: Reviewable | Sequence[Reviewable],
    *,
    client: str = "java",
    handler_time: Duration | None = None,
) -> Review:
    """Review whatever `load` reads, or policies themselves, or a list of these.

    An entry that cannot be settled becomes an error among the findings, and so does a whole file
    of several. `handler_time` is your slowest handler's, to hold against the deadlines.
    """
    handler_ms = None if handler_time is None else to_ms("handler_time", handler_time)
    arguments = {"source": source, "client": client, "handler_time": handler_time}
    if not isinstance(source, list | tuple):
        return Review(_groups(_config(source, client), handler_ms), arguments)
    groups = []
    for each in source:
        try:
            groups += _groups(_config(each, client), handler_ms)
        except (ConfigError, OSError) as error:
            is_path = isinstance(each, str | Path) and "\n" not in str(each)
            unread = Finding("unreadable", "error", str(error))
            groups.append(Group(str(each) if is_path else "the text", "", [], findings=[unread]))
    return Review(groups, arguments)


def _config(source: Any, client: str) -> Config:
    if isinstance(source, RetrySettings | EventPolicy):
        source = {"your policy": source}
    if not isinstance(source, Mapping):
        return read(source, client)
    for name, value in source.items():
        if not isinstance(value, EventPolicy):
            instance(str(name), value, RetrySettings)
    return Config("", "", [Entry([str(name)], str(name), value) for name, value in source.items()])


def _groups(config: Config, handler_ms: int | None) -> list[Group]:
    groups: dict[object, Group] = {}
    noted = set()
    for entry in config.entries:
        key = entry.value, entry.problem, tuple(entry.implied), tuple(entry.quirks.items())
        if key not in groups:
            groups[key] = group = Group(config.label, config.read_as, [], implied=entry.implied)
            for finding in _examine(group, entry, handler_ms):
                # What a format cannot change is said once for the file, not once for each method.
                if finding.severity != "note" or finding.message not in noted:
                    noted.add(finding.message)
                    group.findings.append(finding)
        groups[key].names += entry.names
    return list(groups.values()) or [Group(config.label, config.read_as, [])]


def _examine(group: Group, entry: Entry, handler_ms: int | None) -> Iterator[Finding]:
    if entry.value:
        with entry.reading():
            group.facts = facts_of(entry.value)
    if group.facts is None:
        yield Finding("not-understood", "error", entry.problem)
    elif isinstance(group.facts, CallFacts):
        yield from call_findings(group.facts, entry.quirks)
    else:
        yield from event_findings(group.facts, handler_ms)
