"""rl.deliver against a plain SimPy model: events through a six-hour outage.

Both give the same handler a fresh event under time-machine, and keep the same records.
"""

import time
import tracemalloc
from datetime import UTC, datetime, timedelta
from functools import partial

import simpy
import time_machine

import retrylab as rl
from benchmarks._timing import race

START = datetime(2026, 1, 1, tzinfo=UTC)
EPOCH = START.timestamp()


def handler(event: rl.Event) -> None:
    if time.time() < EPOCH + 6 * 3600:
        raise ConnectionError("the database is down")


def simpy_model(events: int) -> list[tuple]:
    env, deliveries, outcomes = simpy.Environment(), [], {}

    def life(number: int, published: float) -> object:
        yield env.timeout(published)
        id, when, made, delay = str(number), START + timedelta(seconds=published), 0, 10
        while env.now < published + 86_400:
            made += 1
            try:
                with time_machine.travel(EPOCH + env.now, tick=False):
                    handler(rl.Event(id, data={"number": number}, time=when))
            except Exception as error:
                deliveries.append((id, made, env.now, env.now, "error", 500, repr(error)))
            else:
                deliveries.append((id, made, env.now, env.now, "ok", 200, ""))
                outcomes[id] = "acknowledged", env.now
                return
            yield env.timeout(delay)
            delay = min(2 * delay, 600)
        outcomes[id] = "expired", env.now

    for index in range(events):
        env.process(life(index + 1, index * 3_600_000 // events / 1000))
    env.run()
    return deliveries


def ours(events: int) -> int:
    return rl.deliver(handler, rl.EventPolicy.gen2(retry=True), events, over="1h").invocations


def main() -> None:
    for events in (10, 1000, 10_000):
        assert ours(events) == len(simpy_model(events))
        fast, slow = race(partial(ours, events), partial(simpy_model, events), rounds=3)
        tracemalloc.start()
        ours(events)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"{events:,} events: {fast * 1e3:,.1f} ms, {peak:.1f} MB, {slow / fast:.1f}x")
