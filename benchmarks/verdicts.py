"""The time that rl.verify takes for each handler of lesson 11. It has no peer."""

from functools import partial

import retrylab as rl
from benchmarks._timing import race
from tests.idempotency.handlers import EXPECTED


def main() -> None:
    for handler, options, status, _ in EXPECTED:
        [seconds] = race(partial(rl.verify, handler, **options), rounds=3)
        print(f"{handler.__name__}, {status}: {seconds * 1e3:.0f} ms")
