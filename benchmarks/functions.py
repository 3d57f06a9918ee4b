"""Each function at a lesson's size and at ten times that, on settings of its own. No peer."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import retrylab as rl
from benchmarks._timing import race

SETTINGS = rl.RetrySettings(
    initial_retry_delay="70ms",
    retry_delay_multiplier=1.7,
    max_retry_delay="3s",
    initial_rpc_timeout="800ms",
    max_rpc_timeout="800ms",
    max_attempts=6,
)
FLAKY, POLICY = rl.flaky(0.6, "90ms"), rl.EventPolicy.gen1(retry=True)


def service_config(methods: int) -> str:
    def entry(number: int) -> dict:
        policy = {"initialBackoff": f"0.{number + 100}s", "maxBackoff": "9s"}
        policy |= {"backoffMultiplier": 1.4, "retryableStatusCodes": ["UNAVAILABLE"]}
        name = [{"service": "shop.Stock", "method": f"M{number}"}]
        return {"name": name, "timeout": "45s", "retryPolicy": policy}

    return json.dumps({"methodConfig": list(map(entry, range(methods)))})


def java(methods: int) -> str:
    chain = "RetrySettings.newBuilder().setLogicalTimeoutDuration(Duration.ofSeconds({})).build()"
    return "\n".join(f"RetrySettings s{n} = {chain.format(n + 1)};" for n in range(methods))


def terraform(subscriptions: int) -> str:
    block = 'resource "google_pubsub_subscription" "s{0}" {{\n ack_deadline_seconds = {0}\n}}\n'
    return "".join(block.format(n + 10) for n in range(subscriptions))


def virtual_call(attempts: int) -> None:
    @rl.retry(SETTINGS.replace(max_attempts=attempts), on=KeyError)
    def down() -> None:
        raise KeyError

    with rl.virtual_clock(), rl.record_calls(), suppress(KeyError):
        down()


def deliver(events: int) -> object:
    handler = rl.discard_older_than("9h")(rl.discard_on(KeyError)(lambda event: None))
    return rl.deliver(handler, POLICY, events, over="20min", outage=(0, "50min"), crash_rate=0.1)


def storm(seconds: int) -> object:
    return rl.storm(SETTINGS, arrival_rate=70, duration=f"{seconds}s", outage=("9s", "6s"))


def timeline(attempts: int) -> object:
    return rl.timeline(SETTINGS.replace(max_attempts=attempts), rl.hang())


def drawn(make: Callable[[int], object]) -> Callable[[int], object]:
    return lambda size: rl.chart(make(size)).png()


def sample(calls: int) -> object:
    return rl.sample(SETTINGS, FLAKY, n=calls)


CASES: dict[str, tuple[int, Callable[[int], object]]] = {
    "timeline, attempts": (20, timeline),
    "bounds, attempts": (20, lambda n: rl.bounds(SETTINGS.replace(max_attempts=n), rl.hang())),
    "sample, calls": (10_000, sample),
    "retry on the virtual clock, attempts": (100, virtual_call),
    "storm, seconds": (90, storm),
    "sweep, cells": (
        10,
        lambda n: rl.sweep(SETTINGS, {"arrival_rate": [70 + i / n for i in range(n)]}),
    ),
    "layers, calls": (200, lambda n: rl.layers([SETTINGS] * 3, FLAKY, n=n)),
    "contention, clients": (
        20,
        lambda n: rl.contention({"a": SETTINGS.replace(max_attempts=9999)}, [n]),
    ),
    "deliver, events": (100, deliver),
    "review, methods of a service config": (10, lambda n: rl.review(service_config(n))),
    "review, settings in Java": (10, lambda n: rl.review(java(n))),
    "review, subscriptions in Terraform": (10, lambda n: rl.review(terraform(n))),
    "suggest, seconds of outage": (25, lambda n: rl.suggest(outage=f"{n}s", load=15)),
    "chart of a timeline, attempts": (20, drawn(timeline)),
    "chart of a sample, calls": (10_000, drawn(sample)),
    "chart of a storm, seconds": (90, drawn(storm)),
    "chart of deliveries, events": (100, drawn(deliver)),
}


def main() -> None:
    for label, (size, run) in CASES.items():
        usual, large = race(partial(run, size), partial(run, 10 * size), rounds=3)
        print(
            f"{label}: {size:,} in {usual * 1e3:,.2f} ms, ten times in {large * 1e3:,.2f} ms",
            flush=True,
        )
