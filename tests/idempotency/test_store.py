import os
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

import retrylab as rl
from retrylab.idempotency.decorator import InProgress
from retrylab.idempotency.store import StoreError
from tests.support import python

WORKER = """
import sys, time
import retrylab as rl

@rl.idempotent(rl.SQLiteStore(sys.argv[1]), name="h", lease=sys.argv[2])
def handler(event):
    print(event.id, flush=True)
    time.sleep(float(sys.argv[3]))
    return event.id

for n in range(int(sys.argv[4])):
    try:
        handler(rl.Event(str(n)))
    except RuntimeError:
        pass
"""


def worker(path, lease="1h", pause=0, events=100):
    command = [sys.executable, "-c", WORKER, path, lease, str(pause), str(events)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def handler_on(path, work=lambda event: "again"):
    return rl.idempotent(rl.SQLiteStore(path), name="h")(work)


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_racing_processes_create_the_file_and_run_each_event_once(tmp_path):
    workers = [worker(tmp_path / "seen.db") for _ in range(6)]
    done = [id for process in workers for id in process.communicate()[0].split()]
    assert [process.returncode for process in workers] == [0] * 6
    assert Counter(done) == Counter(map(str, range(100)))


def test_racing_threads_run_each_event_once(tmp_path):
    done = []
    handlers = [handler_on(tmp_path / "seen.db", lambda e: done.append(e.id)) for _ in range(2)]

    def race(thread):
        for n in range(100):
            with suppress(InProgress):
                handlers[thread % 2](rl.Event(str(n)))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(race, range(8)))
    assert Counter(done) == Counter(map(str, range(100)))


def test_a_killed_workers_claim_holds_until_its_lease_ends(tmp_path, monkeypatch):
    with worker(tmp_path / "seen.db", pause=600) as process:
        process.stdout.readline()
        process.kill()
    handler = handler_on(tmp_path / "seen.db")
    with pytest.raises(InProgress):
        handler(rl.Event("0"))
    later = time.time_ns() + 3601 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    assert handler(rl.Event("0")) == "again"


@pytest.mark.parametrize("finished", [1, 20, 150])
def test_what_was_finished_survives_a_kill_in_full_flow(tmp_path, finished):
    with worker(tmp_path / "seen.db", events=10**6) as process:
        for _ in range(finished + 1):
            process.stdout.readline()
        process.kill()
    handler = handler_on(tmp_path / "seen.db")
    ids = [str(n) for n in range(finished)]
    assert [handler(rl.Event(id)) for id in ids] == ids


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_no_connection_crosses_a_fork(tmp_path):
    script = """
import os, sys
import retrylab as rl
store = rl.SQLiteStore(sys.argv[1])
handler = rl.idempotent(store, name="h")(lambda event: os.getpid())
if child := os.fork():
    os.wait()
    print(handler(rl.Event("1")) == child)
else:
    print(store._connection, flush=True)
    handler(rl.Event("1"))
"""
    assert python("-c", script, tmp_path / "seen.db").stdout == "None\nTrue\n"


def test_commits_are_flushed_and_the_file_is_versioned(tmp_path):
    store = rl.SQLiteStore(tmp_path / "seen.db")
    assert store._execute("PRAGMA synchronous")[0] == [(2,)]
    assert sql(store.path, "PRAGMA user_version") == [(1,)]


def full_store(path):
    store = rl.SQLiteStore(path)
    for n in range(200):
        store.claim(f"{n:0100}", "", "", 0, 1)
    store.close()


def damaged(path):
    full_store(path)
    content = path.read_bytes()
    path.write_bytes(content[:8192] + b"\xff" * 4096 + content[12_288:])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("my notes\n" * 500), "not a database"),
        (lambda path: path.write_text("x"), "not a retrylab store"),
        (lambda path: sql(path, "CREATE TABLE records (a)"), "not a retrylab store"),
        (lambda path: [full_store(path), sql(path, "PRAGMA user_version = 2")], "version 2"),
        (lambda path: [full_store(path), os.truncate(path, 6000)], "malformed|corrupt"),
        (damaged, "malformed|corrupt"),
    ],
)
def test_a_bad_file_is_refused_and_left_untouched(tmp_path, spoil, cause):
    spoil(path := tmp_path / "seen.db")
    before = path.read_bytes()
    with pytest.raises(StoreError, match=f"seen.db.*({cause})"):
        rl.SQLiteStore(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(StoreError, match="nowhere"):
        rl.SQLiteStore(tmp_path / "nowhere" / "seen.db")
