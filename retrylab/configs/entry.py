"""One named policy in a file, as a reader understood it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..core.settings import RetrySettings
from ..events.policy import EventPolicy

Policy = RetrySettings | EventPolicy


class ConfigError(ValueError):
    """The file, or a value in it, cannot be settled. The message begins with the place."""


@dataclass
class Entry:
    names: list[str]
    place: str
    value: Policy | None = None
    problem: str = ""
    implied: list[str] = field(default_factory=list)  # what is in `value` but not in the file
    quirks: dict[str, str] = field(default_factory=dict)  # by finding: what the client makes of it

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A fault in one entry stays in that entry, and does not hide the others."""
        try:
            yield
        except (ValueError, TypeError) as error:
            self.value, self.problem = None, f"{self.place}: {error}"


@dataclass
class Config:
    label: str
    read_as: str
    entries: list[Entry]
