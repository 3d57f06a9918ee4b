"""A real SQLite database, in memory. Transactions run one at a time."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..core.running import RUNNING, Running, Step, sandboxed

Rows = list[tuple[Any, ...]]


class _Connection:
    """One connection for every delivery, which take turns at it."""

    def __init__(self) -> None:
        self.sql = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self.owner: Running | None = None
        self.waiting: list[Running] = []
        self.undone = 0  # changes that were rolled back

    def __del__(self) -> None:
        self.sql.close()

    def copy(self) -> "_Connection":
        copy = _Connection()
        self.sql.backup(copy.sql)
        return copy

    def wait_for_turn(self) -> None:
        process = RUNNING.get()
        while process and self.owner not in (None, process):
            self.waiting.append(process)
            process.pause()

    def tables(self) -> dict[str, Rows]:
        names = self.sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        quoted = {name: name.replace('"', '""') for (name,) in names if name != "sqlite_sequence"}
        return {n: self.sql.execute(f'SELECT * FROM "{q}"').fetchall() for n, q in quoted.items()}

    @property
    def writes(self) -> int:
        return self.sql.total_changes - self.undone

    def changes_from(self, original: "_Connection") -> dict[str, Rows]:
        """For `verify`: the tables that differ."""
        before = original.tables()
        return {
            f"table {n}": rows for n, rows in self.tables().items() if rows != before.get(n, [])
        }


class Database:
    """`script` creates the tables and their first rows."""

    def __init__(self, script: str = "") -> None:
        self._own = _Connection()
        self._own.sql.executescript(script)

    def execute(self, sql: str, *values: object) -> Rows:
        """Run one statement, with a value for each `?`, and return its rows."""
        if re.match(r"\s*(BEGIN|COMMIT|END|ROLLBACK|SAVEPOINT)\b", sql, re.IGNORECASE):
            raise ValueError("Write `with db.transaction():` in place of BEGIN and COMMIT.")
        connection = sandboxed(self._own, _Connection.copy)
        with Step("database", _gist(sql)) as step:
            connection.wait_for_turn()
            cursor = connection.sql.execute(sql, values)
            rows = cursor.fetchall()
            if cursor.description or cursor.rowcount == 0:
                step.result = {0: "no rows", 1: "1 row"}.get(len(rows), f"{len(rows)} rows")
            return rows

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the statements inside happen, or none; and nobody else's come between them."""
        connection, process, began = sandboxed(self._own, _Connection.copy), RUNNING.get(), False
        try:
            with Step("database", "BEGIN"):
                connection.wait_for_turn()
                connection.sql.execute("BEGIN")
                connection.owner, began, before = process, True, connection.sql.total_changes
            yield
            with Step("database", "COMMIT"):
                connection.sql.execute("COMMIT")
        finally:
            if began:
                if connection.sql.in_transaction:
                    connection.undone += connection.sql.total_changes - before
                    connection.sql.rollback()
                connection.owner = None
                while connection.waiting:
                    connection.waiting.pop(0).wake()


def _gist(sql: str) -> str:
    """The verb and the table: enough to follow a story."""
    table = re.search(r"\b(?:FROM|INTO|UPDATE)\s+(\w+)", sql, re.IGNORECASE)
    return " ".join([*sql.upper().split()[:1], *(table.groups() if table else ())])
