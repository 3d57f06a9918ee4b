"""The worked examples of Google's client guide: as printed, and as gax-java runs them."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from ..core.checks import instance, one_of
from ..core.durations import in_ms
from ..core.settings import RetrySettings
from ..resources import DATA
from .servers import Answer, hang, reply
from .trace import Trace

if TYPE_CHECKING:
    import pandas as pd

Rows = list[list[float]]
_COLUMNS = ["RPC timeout", "Retry delay", "Call invoked", "Call ended"]


@dataclass(frozen=True, repr=False)
class Comparison:
    """A trace in the guide's columns, and whether the guide and gax-java agree with it."""

    rows: Rows
    delay_not_waited: int | None
    matches_guide: bool | None  # None if the guide prints no table
    matches_library: bool

    def to_frame(self) -> "pd.DataFrame":
        return _table(self.rows, self.delay_not_waited)

    @property
    def verdict(self) -> str:
        library = f"{'Same as' if self.matches_library else 'Differs from'} real gax-java."
        if self.matches_guide is None:
            return library
        return f"{'Same as' if self.matches_guide else 'Differs from'} the guide. {library}"

    def __repr__(self) -> str:
        return f"{self.to_frame().to_string()}\n{self.verdict}"

    def _repr_html_(self) -> str:
        return f"{self.to_frame().to_html()}\n<p><b>{self.verdict}</b></p>"


@dataclass(frozen=True)
class Example:
    title: str
    recorded: str  # the id of its trace in data/recorded
    settings: RetrySettings
    server: Answer
    printed: Rows
    library: Rows
    printed_delay_not_waited: int | None
    printed_delays: list[int]
    printed_wait_ranges: list[tuple[int, int]]

    def to_frame(self) -> "pd.DataFrame":
        """The table as the guide prints it."""
        if not self.printed:
            raise ValueError("The guide prints no table for this example.")
        return _table(self.printed, self.printed_delay_not_waited)

    def compare(self, trace: Trace) -> Comparison:
        """Hold a trace against the printed table, and against gax-java's run of this example."""
        rows = [
            [a.number, a.rpc_timeout_ms, a.delay_ms, a.start_ms, a.end_ms]
            for a in instance("trace", trace, Trace).attempts
        ]
        # The guide shows the retry that is not made in one table only.
        shown = trace.not_made if self.printed_delay_not_waited else None
        delay = shown.delay_ms if shown else None
        as_printed = (rows, delay) == (self.printed, self.printed_delay_not_waited)
        return Comparison(rows, delay, as_printed if self.printed else None, rows == self.library)


def guide(name: str) -> Example:
    """One of the examples in Google's guide, such as "total_5s"."""
    return examples()[one_of("name", name, examples())]


@cache
def examples() -> dict[str, Example]:
    entries = tomllib.loads((DATA / "guide" / "client.toml").read_text(encoding="utf-8"))
    return {
        name: Example(
            entry["title"],
            entry["recorded"],
            RetrySettings(**entry["settings"]),
            reply("UNAVAILABLE", entry["fails_after"]) if "fails_after" in entry else hang(),
            entry["printed"],
            entry["library"],
            entry.get("printed_delay_not_waited"),
            entry.get("printed_delays", []),
            [(low, high) for low, high in entry.get("printed_wait_ranges", [])],
        )
        for name, entry in entries.items()
    }


def _table(rows: Rows, delay_not_waited: int | None) -> "pd.DataFrame":
    import pandas as pd

    cells = {
        str(number): [in_ms(timeout) if timeout else "none", *map(in_ms, times)]
        for number, timeout, *times in rows
    }
    if delay_not_waited is not None:
        cells[f"{len(rows) + 1} (not made)"] = ["-", in_ms(delay_not_waited), "-", "-"]
    columns = pd.Index(_COLUMNS, name="Attempt")
    return pd.DataFrame(list(cells.values()), index=pd.Index(list(cells)), columns=columns)
