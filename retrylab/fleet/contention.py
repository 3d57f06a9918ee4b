"""The experiment of AWS's article "Exponential Backoff And Jitter", on retrylab's own jitter.

Every client reads one row and writes it back. A write fails if another got in since the read.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.random import Generator

from ..compiled import compiled
from ..core import rule as rule_module
from ..core.checks import instance, listed, whole_number
from ..core.rule import Plan, Rule, jittered_wait, next_delay
from ..core.settings import RetrySettings
from ..randomness import Stream, generator, settle_seed
from . import heap
from .heap import Ints, push, replace_top

if TYPE_CHECKING:
    import pandas as pd

_CLIENT_BITS = 10
_MOST_WORK = 2 * 10**9  # without backoff, the writes grow with the square of the clients


class Point(NamedTuple):
    """Means over the repetitions, and their standard errors."""

    strategy: str
    clients: int
    writes: float
    writes_se: float
    time_ms: float
    time_ms_se: float


@dataclass(frozen=True)
class Contention:
    points: list[Point]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.points, columns=Point._fields)


def contention(
    strategies: Mapping[str, RetrySettings],
    clients: Sequence[int],
    *,
    repetitions: int = 20,
    seed: int | None = None,
) -> Contention:
    """The writes and the time that it takes for every client to get one write in.

    Only the delays and the jitter of each strategy count. Each message takes about 10 ms.
    """
    whole_number("the number of strategies", len(instance("strategies", strategies, dict)), 1, 20)
    sizes = [
        whole_number("each of clients", n, 1, 2**_CLIENT_BITS) for n in listed("clients", clients)
    ]
    whole_number("the number of client counts", len(sizes), 1, 1000)
    rounds, seed = whole_number("repetitions", repetitions, 2, 10**5), settle_seed(seed)
    if len(strategies) * rounds * sum(n * n for n in sizes) > _MOST_WORK:
        raise ValueError("This would take minutes. Use fewer clients or repetitions.")
    run, points = compiled(_race, rule_module, heap), []
    for name, settings in strategies.items():
        rule = instance(name, settings, RetrySettings).rule
        if rule.max_delay > 3_600_000:
            raise ValueError(f"{name}: max_retry_delay can be at most 1h here.")
        # The rule counts whole units. In µs, that does not bias delays of a few ms.
        rule = rule._replace(
            initial_delay=1000 * rule.initial_delay, max_delay=1000 * rule.max_delay
        )
        streams = generator(seed, Stream.SERVICE), generator(seed, Stream.JITTER)
        for size in sizes:
            results = np.empty((rounds, 2), np.int64)
            run(rule, size, *streams, results)
            scaled = results / [1, 1000]
            means, errors = scaled.mean(axis=0), scaled.std(axis=0, ddof=1) / math.sqrt(rounds)
            points.append(Point(name, size, *np.column_stack([means, errors]).ravel().tolist()))
    return Contention(points)


def _race(rule: Rule, clients: int, network: Generator, jitter: Generator, results: Ints) -> None:
    def two_messages() -> tuple[int, int]:
        """Normal, with mean 10 ms and deviation 2, from uniform draws (Box and Muller)."""
        radius = 2000 * math.sqrt(-2 * math.log(1 - network.random()))
        angle = 2 * math.pi * network.random()
        return int(abs(1e4 + radius * math.cos(angle))), int(abs(1e4 + radius * math.sin(angle)))

    for repetition in range(len(results)):
        arrivals = np.empty(clients, np.int64)  # a time, then a client's bits
        read = np.full(clients, -1)  # the version that each has read, or -1 before its read
        failed, delay, wait = np.zeros((3, clients), np.int64)
        version = writes = finish = 0
        for client in range(clients):
            push(arrivals, client, two_messages()[0] << _CLIENT_BITS | client)
        while version < clients:
            left = clients - version
            now, client = arrivals[0] >> _CLIENT_BITS, arrivals[0] & (2**_CLIENT_BITS - 1)
            reply, request = two_messages()
            if read[client] == version:
                version, writes, finish = version + 1, writes + 1, max(finish, now + reply)
                replace_top(arrivals, left - 1, arrivals[left - 1])
                continue
            if read[client] < 0:
                read[client] = version
            else:
                writes, read[client], failed[client] = writes + 1, -1, failed[client] + 1
                last = Plan(failed[client], delay[client], wait[client], 0, 0, 0)
                delay[client] = next_delay(rule, last)
                wait[client] = jittered_wait(rule, last, jitter.random())
                now += wait[client]
            replace_top(arrivals, left, (now + reply + request) << _CLIENT_BITS | client)
        results[repetition] = writes, finish
