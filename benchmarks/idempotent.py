"""@rl.idempotent against AWS Powertools on a loopback Valkey or Redis, per CPU second.

Both flush every write to disk and check the payload. The server's CPU counts for the peer.
"""

import shutil
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import redis
from aws_lambda_powertools.utilities.idempotency import IdempotencyConfig, idempotent_function
from aws_lambda_powertools.utilities.idempotency.persistence.cache import CachePersistenceLayer

import retrylab as rl


def main() -> None:
    program = shutil.which("valkey-server") or shutil.which("redis-server")
    if not program:
        print("Not run: it needs valkey-server or redis-server on PATH.")
        return
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    options += ["--appendonly", "yes", "--appendfsync", "always"]
    with TemporaryDirectory() as folder:
        server = subprocess.Popen([program, *options], cwd=folder, stdout=subprocess.DEVNULL)
        try:
            compare(redis.Redis("127.0.0.1", port, decode_responses=True), Path(folder))
        finally:
            server.terminate()
            server.wait()


def compare(client: redis.Redis, folder: Path) -> None:
    for _ in range(50):
        with suppress(redis.ConnectionError):
            client.ping()
            break
        time.sleep(0.1)
    config = IdempotencyConfig(event_key_jmespath="id", payload_validation_jmespath="data")
    config.register_lambda_context(SimpleNamespace(get_remaining_time_in_millis=lambda: 60_000))
    layer = CachePersistenceLayer(client=client)

    @idempotent_function(data_keyword_argument="event", persistence_store=layer, config=config)
    def theirs(event: dict) -> dict:
        return {"charged": 40}

    @rl.idempotent(rl.SQLiteStore(folder / "seen.db"), lease="60s")
    def ours(event: rl.Event) -> dict:
        return {"charged": 40}

    def cpu(run: Callable[[str], object], ids: list[str], with_server: bool) -> float:
        def used() -> float:
            info = client.info("cpu")
            return time.process_time() + with_server * (
                info["used_cpu_sys"] + info["used_cpu_user"]
            )

        start = used()
        for id in ids:
            run(id)
        return (used() - start) / len(ids)

    for lines in (1, 100):
        data = {"lines": [{"sku": f"sku-{n}", "amount": n} for n in range(lines)]}
        ids = [f"{lines}-{n}" for n in range(3000)]
        for label in ("new events", "duplicates"):
            fast = cpu(lambda id, data=data: ours(rl.Event(id, data=data)), ids, False)
            slow = cpu(lambda id, data=data: theirs(event={"id": id, "data": data}), ids, True)
            print(f"{label}, {lines} order lines: {fast * 1e6:.0f} us, {slow / fast:.1f}x")
