"""rl.storm against a SimPy model of the same storm, and rl.sweep on one core and on all."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import retrylab as rl
from benchmarks._timing import race
from tests.fleet.simpy_storm import simpy_storm
from tests.fleet.test_storm import CAREFUL

SAME = {"service": 0.1, "timeout": 1, "attempts": 4, "delay": 0.1, "seed": 1}


def main() -> None:
    for rate, queue, seconds in [(80, 200, 1040), (80, 40, 1040), (80, 200, 60), (800, 2000, 200)]:
        half, workers = seconds // 2, rate // 8
        world = {"arrival_rate": rate, "workers": workers, "queue_limit": queue, "seed": 1}
        ours = partial(
            rl.storm, CAREFUL, **world, duration=f"{seconds}s", outage=(f"{half}s", "10s")
        )
        theirs = partial(
            simpy_storm, rate=rate, workers=workers, queue=queue, duration=seconds, **SAME
        )
        fast, slow = race(ours, partial(theirs, outage=(half, half + 10)), rounds=3)
        label = f"{rate}/s, queue {queue}, {ours().total('attempts'):,} attempts"
        print(f"{label}: {fast * 1e3:.1f} ms, {slow / fast:.0f}x")

    for rate in (80, 8000):
        tracemalloc.start()
        result = rl.storm(CAREFUL, arrival_rate=rate, duration="1040s", outage=("520s", "10s"))
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"{result.total('attempts'):,} attempts: {peak:.1f} MB at the peak")

    grid = {"queue_limit": [20, 40, 80, 200], "arrival_rate": [60, 70, 80, 90]}
    sweep = partial(rl.sweep, CAREFUL, grid, duration="1040s", outage=("520s", "10s"))
    with ThreadPoolExecutor(1) as one:
        both, single = race(sweep, partial(sweep, executor=one), rounds=3)
    print(f"A sweep of 48 runs: {both:.2f} s, {single / both:.1f}x one core")
