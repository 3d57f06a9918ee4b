"""The default rule: the world ends as it does after one clean delivery."""

from collections import Counter
from typing import Any, NamedTuple

from ..core.running import Sandbox
from .schedule import Diverged

Rows = list[tuple[Any, ...]]


class Name(NamedTuple):
    label: str
    database: int = 0

    def __str__(self) -> str:
        return self.label


class World(NamedTuple):
    effects: dict[Name, Rows]  # the arguments of each time that an effect happened
    tables: dict[Name, Rows]  # only those that have changed
    writes: dict[int, int]  # the rows written to each database


def observe(sandbox: Sandbox) -> World:
    tables: dict[Name, Rows] = {}
    writes = {}
    for original, copy in sandbox.copies.values():
        if hasattr(copy, "changes_from"):
            changed = copy.changes_from(original)
            tables |= {Name(label, id(original)): rows for label, rows in changed.items()}
            writes[id(original)] = copy.writes
    return World({Name(label): rows for label, rows in sandbox.effects.items()}, tables, writes)


class ExactlyOnce:
    """Made from two clean runs at different times. What differs there, such as a timestamp or a
    random id, is not compared."""

    def __init__(self, first: World, second: World) -> None:
        self._clean, self._ignored = first, {}
        ours, theirs = first.effects | first.tables, second.effects | second.tables
        if {k: len(rows) for k, rows in ours.items()} != {k: len(v) for k, v in theirs.items()}:
            raise Diverged
        for name, rows in ours.items():
            columns = range(max(map(len, rows), default=0))
            self._ignored[name] = {
                c for c in columns if _column(rows, c) != _column(theirs[name], c)
            }

    def fault_in(self, world: World) -> tuple[str, str] | None:
        """A status and a reason, if anything is wrong."""
        clean = self._clean
        for name in clean.effects | world.effects:
            wanted, got = (self._stable(name, w.effects.get(name, [])) for w in (clean, world))
            if wanted != got:
                status = "duplicate" if got - wanted else "lost"
                if got.total() == wanted.total():
                    return status, f"{name} happened with other arguments than it should."
                return (
                    status,
                    f"{name} happened {_times(got.total())}, not {_times(wanted.total())}.",
                )
        for name in clean.tables | world.tables:
            if name not in world.tables:
                return "lost", f"{name} was never written."
            wanted, got = (self._stable(name, w.tables.get(name, [])) for w in (clean, world))
            if name not in clean.tables:
                return "duplicate", f"{name} was written, which one clean delivery does not do."
            if wanted != got:
                status = "duplicate" if got - wanted else "lost"
                is_, should = _few(got - wanted or got), _few(wanted - got or wanted)
                return status, f"{name} holds {is_}, not {should}."
        return None

    def doubt_about(self, world: World) -> str:
        """A second write can hide in a value that is not compared."""
        for name in self._clean.tables:
            if (
                self._ignored[name]
                and world.writes[name.database] > self._clean.writes[name.database]
            ):
                return (
                    f"{name} can be written again, and holds times or random values that cannot "
                    "be compared. Give a rule of your own"
                )
        return ""

    def _stable(self, name: Name, rows: Rows) -> Counter[tuple[Any, ...]]:
        ignored = self._ignored.get(name)
        if not ignored:
            return Counter(rows)
        return Counter(tuple(v for c, v in enumerate(row) if c not in ignored) for row in rows)


def _column(rows: Rows, column: int) -> Counter[Any]:
    return Counter(row[column : column + 1] for row in rows)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _few(rows: Counter[tuple[Any, ...]]) -> str:
    shown = [repr(row) + f" {_times(n)}" * (n > 1) for row, n in list(rows.items())[:3]]
    return ", ".join(shown) or "nothing"
