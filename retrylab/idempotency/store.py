"""Where `idempotent` keeps its records: the protocol, and a store in one SQLite file."""

import os
import sqlite3
import threading
import time
from contextlib import ExitStack
from contextvars import Context
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable
from weakref import WeakSet

from ..core.running import sandboxed

SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"rtry")
_MEMORY = ":memory:"
_PATIENCE = 30  # seconds to wait for another process's write
_TABLE = """CREATE TABLE records (
    key TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    owner TEXT,
    result TEXT,
    expires_ms INTEGER NOT NULL
) WITHOUT ROWID"""


class Record(NamedTuple):
    fingerprint: str
    result: str | None  # None while the work is under way


@runtime_checkable
class Store(Protocol):
    """Each method must be atomic across everything that shares the store."""

    def claim(
        self, key: str, fingerprint: str, owner: str, now_ms: int, expires_ms: int
    ) -> Record | None:
        """Return the key's record if one expires after `now_ms`. Otherwise take the key."""

    def complete(self, key: str, owner: str, result: str, expires_ms: int) -> bool:
        """Store the result, only if `owner` still holds the key. Say whether it did."""

    def release(self, key: str, owner: str) -> None:
        """Delete the claim, only if `owner` still holds it."""


class StoreError(ValueError):
    """The file cannot be used as a store."""


class SQLiteStore:
    """Records in a local file that threads and processes can share, but cloud instances cannot.

    Every commit is flushed to disk. ":memory:" keeps nothing, and is for tests and lessons.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"path must be a file's path, not {path!r}.")
        self.path = _MEMORY if path == _MEMORY else str(Path(path).expanduser().resolve())
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        with _registry_lock:
            _stores.add(self)
        self._execute("SELECT 1")  # find a bad file now, and not at the first event

    def claim(
        self, key: str, fingerprint: str, owner: str, now_ms: int, expires_ms: int
    ) -> Record | None:
        # Look first: a duplicate then needs no write lock and no flush.
        find = "SELECT fingerprint, result FROM records WHERE key = ? AND expires_ms > ?"
        take = """INSERT INTO records VALUES (?, ?, ?, NULL, ?) ON CONFLICT (key) DO UPDATE
            SET (fingerprint, owner, result, expires_ms) =
                (excluded.fingerprint, excluded.owner, NULL, excluded.expires_ms)
            WHERE expires_ms <= ?"""
        while True:
            if row := self._execute(find, key, now_ms)[0]:
                return Record(*row[0])
            if self._execute(take, key, fingerprint, owner, expires_ms, now_ms)[1]:
                return None

    def complete(self, key: str, owner: str, result: str, expires_ms: int) -> bool:
        sql = """UPDATE records SET owner = NULL, result = ?, expires_ms = ?
            WHERE key = ? AND owner = ?"""
        return self._execute(sql, result, expires_ms, key, owner)[1] == 1

    def release(self, key: str, owner: str) -> None:
        self._execute("DELETE FROM records WHERE key = ? AND owner = ?", key, owner)

    def purge(self) -> int:
        """Delete the records that have expired, and return how many there were."""
        return self._execute("DELETE FROM records WHERE expires_ms <= ?", now_ms())[1]

    def close(self) -> None:
        """Let go of the file. It is opened again if the store is used again."""
        with self._lock:
            self._disconnect()

    def __del__(self) -> None:
        if connection := getattr(self, "_connection", None):
            connection.close()

    def _disconnect(self) -> None:
        if self._connection and self.path != _MEMORY:
            self._connection.close()
            self._connection = None

    def _execute(self, sql: str, *values: object) -> tuple[list[Any], int]:
        """The rows found, and the number changed."""
        store = sandboxed(self, _scratch)  # `verify` must leave the real file alone
        with store._lock:
            try:
                store._connection = store._connection or _open(store.path)
                cursor = store._connection.execute(sql, values)
                return cursor.fetchall(), cursor.rowcount
            except sqlite3.DatabaseError as error:
                raise StoreError(f"{store.path} cannot be used as a store: {error}.") from error


def now_ms() -> int:
    return time.time_ns() // 1_000_000  # the wall clock, as processes must agree on it


def _scratch(_: SQLiteStore) -> SQLiteStore:
    return Context().run(SQLiteStore, _MEMORY)  # made outside the sandbox that asks for it


def _open(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, _PATIENCE, isolation_level=None, check_same_thread=False)
    if path == _MEMORY:
        connection.execute(_TABLE)
        return connection
    try:
        _adopt(connection, path)
        _use_write_ahead_log(connection)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # macOS does not reach the disk without it
    except BaseException:
        connection.close()
        raise
    return connection


def _adopt(connection: sqlite3.Connection, path: str) -> None:
    """Set up an empty file. Refuse, with nothing written, any that is not a sound store."""

    def pragma(name: str) -> Any:
        return connection.execute(f"PRAGMA {name}").fetchone()[0]

    with connection:
        connection.execute("BEGIN IMMEDIATE")  # one of several racing processes sets it up
        if Path(path).stat().st_size == 0:
            connection.execute(_TABLE)
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        elif pragma("application_id") != _APPLICATION_ID:
            raise StoreError(f"{path} is not a retrylab store. It is unchanged; use another path.")
        elif (version := pragma("user_version")) != SCHEMA_VERSION:
            raise StoreError(f"{path} has schema version {version}. Upgrade retrylab to open it.")
    if (damage := pragma("quick_check(1)")) != "ok":
        raise StoreError(f"{path} is corrupt, and is left as it is: {damage}")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # This one statement can find the file busy without waiting for it.
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        else:
            return


# A SQLite connection that crosses a fork can corrupt the file, and servers fork after import.
_stores: WeakSet[SQLiteStore] = WeakSet()
_registry_lock, _held = threading.Lock(), ExitStack()


def _disconnect_all() -> None:
    _held.enter_context(_registry_lock)
    for store in list(_stores):
        _held.enter_context(store._lock)
        store._disconnect()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_disconnect_all, after_in_parent=_held.close, after_in_child=_held.close
    )
