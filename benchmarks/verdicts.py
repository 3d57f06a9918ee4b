"""The time that rl.verify takes for the handlers of lesson 11, and for longer ones. No peer."""

import time
from functools import partial

import retrylab as rl
from benchmarks._timing import race
from retrylab.practice import Payments
from tests.idempotency.handlers import EXPECTED


def with_charges(charges: int) -> None:
    payments = Payments()

    def handler(event: rl.Event) -> None:
        for number in range(charges):
            payments.charge(number, 5, key=f"{event.id}-{number}")

    start, verdict = time.perf_counter(), rl.verify(handler, window="24h")
    seconds = time.perf_counter() - start
    print(f"{charges} charges, {verdict.status}: {verdict.schedules:,} schedules, {seconds:.2f} s")


def main() -> None:
    for handler, options, status, _ in EXPECTED:
        [seconds] = race(partial(rl.verify, handler, **options), rounds=3)
        print(f"{handler.__name__}, {status}: {seconds * 1e3:.0f} ms")
    for charges in (1, 3, 5, 10):
        with_charges(charges)
