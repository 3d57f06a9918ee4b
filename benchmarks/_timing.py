"""Timing that gives both sides the same conditions."""

import time
from collections.abc import Callable
from statistics import median


def race(*runs: Callable[[], object], rounds: int = 5) -> list[float]:
    """The median seconds of each run. They take turns, after one round that is not counted."""
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(rounds + 1):
        for run, taken in zip(runs, times, strict=True):
            start = time.perf_counter()
            run()
            taken.append(time.perf_counter() - start)
    return [median(taken[1:]) for taken in times]
