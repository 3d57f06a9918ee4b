"""What happened in a storm, over time and in all."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..core.checks import one_of, real_number
from ..core.durations import Duration, roughly, to_ms
from ..core.settings import RetrySettings
from ..core.words import two_columns
from .world import BINS_PER_DOUBLING, COUNTS, World

if TYPE_CHECKING:
    import pandas as pd

_HEALTHY, _WINDOW_US = 0.9, 5_000_000  # of the usual share of tries succeed, over five seconds


@dataclass(frozen=True, repr=False, eq=False)
class Storm:
    settings: RetrySettings
    arguments: dict[str, Any]  # the other arguments of `storm`
    world: World
    _counts: NDArray[np.int64]
    _latencies: NDArray[np.int32]
    shown_ms: int | None = None

    def __post_init__(self) -> None:
        busy = np.flatnonzero(self._counts.any(axis=1))
        rows = max(-(-self.world.duration // self.world.bucket), *(busy[-1:] + 1), 1)
        vars(self).update(_counts=self._counts[:rows], _latencies=self._latencies[:rows])

    def column(self, name: str) -> NDArray[np.int64]:
        """A count for each bucket. "queue" is its length at the bucket's end."""
        values = self._counts[:, COUNTS.index(one_of("name", name, COUNTS))]
        return values.cumsum() if name == "queue" else values

    def total(self, name: str) -> int:
        return int(self.column(name).sum())

    @property
    def amplification(self) -> float:
        """Requests that reached the server, for each call."""
        return self.total("attempts") / max(self.total("arrivals"), 1)

    @property
    def success_rate(self) -> float:
        return self.total("successes") / max(self.total("arrivals"), 1)

    @property
    def recovery_ms(self) -> float | None:
        """From the outage's end to the first five healthy seconds. Infinity if the run ends sick.

        None if there is no outage, or no traffic after it to tell by.
        """
        world, tries = self.world, self.column("attempts") + self.column("short_circuits")
        first, last = -(-world.outage_end // world.bucket), world.duration // world.bucket
        if world.outage_start == world.outage_end or not self.column("arrivals")[first:last].any():
            return None
        width = min(max(_WINDOW_US // world.bucket, 1), last - first)
        # Some services fail a share of tries on their best day, so compare with before the outage.
        before = slice(world.outage_start // world.bucket)
        usual = self.column("successes")[before].sum() / max(tries[before].sum(), 1)
        needed = _HEALTHY * (usual if usual >= 0.5 else 1)
        margin = np.cumsum([0, *(self.column("successes") - needed * tries)[first:last]])
        healthy = margin[width:] >= margin[:-width] - 1e-6
        # One bad window at the very end is noise. A service that is down has no good one.
        if not healthy[-max(len(healthy) // 10, 1) :].any():
            return math.inf
        return ((first + int(healthy.argmax())) * world.bucket - world.outage_end) // 1000

    @property
    def recovered(self) -> bool:
        return self.recovery_ms is not None and self.recovery_ms < math.inf

    def latency_ms(self, percentile: float) -> float:
        """Of the calls that succeeded, retries included, to about 2%. NaN if none did."""
        return float(_percentile(self._latencies.sum(axis=0, keepdims=True), percentile)[0])

    def latencies_ms(self, percentile: float, buckets: int = 1) -> NDArray[np.float64]:
        """The same over time, for each run of this many buckets."""
        groups = np.arange(0, len(self._latencies), buckets)
        return _percentile(np.add.reduceat(self._latencies, groups), percentile)

    @property
    def mean_latency_ms(self) -> float:
        return self.total("latency_us") / 1000 / (self.total("successes") or math.nan)

    def up_to(self, time: Duration) -> "Storm":
        """The same result, with a chart that stops at this time."""
        return replace(self, shown_ms=to_ms("time", time))

    def to_frame(self) -> "pd.DataFrame":
        """One row for each bucket."""
        import pandas as pd

        starts = np.arange(len(self._counts)) * self.world.bucket
        second = starts // 10**6 if self.world.bucket % 10**6 == 0 else starts / 1e6
        counts = {name: self.column(name) for name in COUNTS[:-1]}
        latencies = {f"p{p}_ms": self.latencies_ms(p) for p in (50, 95, 99)}
        return pd.DataFrame({"second": second} | counts | latencies)

    @property
    def recovery(self) -> str:
        """`recovery_ms` in words."""
        if self.recovery_ms is None:
            return ""
        return f"{roughly(self.recovery_ms)} after the outage" if self.recovered else "never"

    def __repr__(self) -> str:
        lines = {
            "Calls": f"{self.total('arrivals'):,}",
            "Succeeded": f"{self.total('successes'):,} ({self.success_rate:.1%})",
            "Attempts": f"{self.total('attempts'):,} ({self.amplification:.2f} for each call)",
            "Wasted work": f"{self.total('wasted'):,} requests",
            "Latency": self.total("successes")
            and f"median {roughly(self.latency_ms(50))}, 95% within {roughly(self.latency_ms(95))}",
            "Recovered": self.recovery,
        }
        return two_columns(lines)


def _percentile(histograms: NDArray[Any], percentile: float) -> NDArray[np.float64]:
    running = histograms.cumsum(axis=1)
    wanted = np.maximum(running[:, -1:] * real_number("percentile", percentile, 1, 100) / 100, 1)
    middles = 2 ** (((running >= wanted).argmax(axis=1) + 0.5) / BINS_PER_DOUBLING) - 1
    return np.where(running[:, -1] > 0, middles.round(), np.nan)
