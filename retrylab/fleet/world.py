"""A storm's inputs and counters as plain numbers, for the compiled loop. Times are in µs."""

from typing import NamedTuple

COUNTS = (
    "arrivals",  # new calls
    "attempts",  # requests that reach the server: the offered load
    "successes",  # the goodput
    "timeouts",
    "rejections",  # by a full queue
    "throttled",  # by the quota
    "short_circuits",  # attempts that an open breaker stops in the client
    "failures",  # calls that give up
    "wasted",  # work finished for a client that had left
    "queue",  # here, its change in this bucket
    "latency_us",  # summed over successes
)
ARRIVALS, ATTEMPTS, SUCCESSES, TIMEOUTS, REJECTIONS, THROTTLED = range(6)
SHORT_CIRCUITS, FAILURES, WASTED, QUEUE, LATENCY = range(6, 11)
BINS_PER_DOUBLING, BINS = 16, 16 * 31  # of latency in ms
NEVER = 2**62


class World(NamedTuple):
    herd: int
    duration: int
    workers: int
    service: float
    queue_limit: int
    outage_start: int
    outage_end: int
    quota: int  # per second; 0 for none, as for the next two pairs
    max_tokens: int  # in thousandths, as gRPC counts them
    token_ratio: int
    breaker_failures: int
    breaker_pause: int
    drop_expired: bool
    bucket: int
