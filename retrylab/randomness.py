"""Seeded random streams, one for each source of chance.

Faults and jitter draw from separate streams, so two policies run on one seed meet the same faults.
Only uniform draws are used, because NumPy may change its other distributions between versions.
"""

import secrets
from collections.abc import Callable, Iterator
from enum import IntEnum

from numpy.random import PCG64, Generator

from .core.checks import whole_number


class Stream(IntEnum):
    JITTER = 0
    FAULTS = 1
    ARRIVALS = 2
    SERVICE = 3


def settle_seed(seed: int | None) -> int:
    """The given seed, or a fresh one that the result can report."""
    return secrets.randbits(32) if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


def generator(seed: int, stream: Stream) -> Generator:
    return Generator(PCG64([int(stream), seed]))


def draws(seed: int, stream: Stream) -> Callable[[], float]:
    """The same numbers one at a time, for Python. Seeding is slow, so it waits for the first."""

    def blocks() -> Iterator[float]:
        source = generator(seed, stream)
        while True:
            yield from source.random(64).tolist()

    return blocks().__next__
