"""The outcomes of many sampled calls, and estimates drawn from them."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.checks import real_number, whole_number
from ..core.codes import CODES
from ..core.rule import OK
from ..core.settings import MOST_ATTEMPTS, RetrySettings
from ..core.words import two_columns
from .servers import FOREVER, Script

if TYPE_CHECKING:
    import pandas as pd

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    """A figure measured on a sample, with its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value, low, high = (format(figure, spec or ",.5g") for figure in self)
        return f"{value} (95% CI {low} to {high})"

    def __repr__(self) -> str:
        return format(self)


@dataclass(frozen=True, repr=False, eq=False)
class Calls:
    """What `sample` returns. A call that never ends has no code, and takes infinite time."""

    settings: RetrySettings
    server: Script
    seed: int
    attempts: NDArray[np.int32]
    _elapsed: NDArray[np.int64]
    _codes: NDArray[np.int8]

    def __len__(self) -> int:
        return len(self.attempts)

    @cached_property
    def never_ending(self) -> int:
        """How many calls hang with no deadline."""
        return int(np.count_nonzero(self._codes == FOREVER))

    @cached_property
    def elapsed_ms(self) -> NDArray[Any]:
        if self.never_ending:
            return np.where(self._codes == FOREVER, np.inf, self._elapsed)
        return self._elapsed

    @property
    def success_rate(self) -> Estimate:
        return _share(self._codes == OK)

    def chance_of_attempt(self, number: int) -> Estimate:
        """The share of calls that get as far as this attempt."""
        return _share(self.attempts >= whole_number("number", number, 1, MOST_ATTEMPTS))

    @property
    def mean_attempts(self) -> Estimate:
        """Attempts per call, which is also the factor by which retries multiply the load."""
        mean = float(self.attempts.mean())
        spread = float(self.attempts.std(ddof=1)) if len(self) > 1 else math.inf
        margin = _Z * spread / math.sqrt(len(self))
        return Estimate(mean, max(1, mean - margin), mean + margin)

    def latency_ms(self, percentile: float) -> Estimate:
        """The time within which this percentage of calls end, in success or failure."""
        share, n = real_number("percentile", percentile, 0, 100) / 100, len(self)
        if 0 < percentile < 1:
            raise ValueError(
                f"percentile is {percentile}. It is out of 100: write {100 * percentile:g}."
            )
        rank, margin = round(n * share, 6), _Z * math.sqrt(n * share * (1 - share))
        low, high = math.floor(rank - margin), math.ceil(rank + margin) + 1
        ranked = self._ranked
        return Estimate(
            ranked[max(math.ceil(rank), 1) - 1].item(),
            ranked[low - 1].item() if low >= 1 else 0,
            ranked[high - 1].item() if high <= n else math.inf,  # too few calls to say
        )

    @cached_property
    def _ranked(self) -> NDArray[Any]:
        return np.sort(self.elapsed_ms)

    def histogram(self, of: str, most_bins: int) -> list[tuple[int, int, bool, float]]:
        """Bin the calls that end by "attempts" or "elapsed_ms": (low, high, succeeded, share)."""
        ended = self._codes != FOREVER
        values, succeeded = getattr(self, of)[ended].astype(np.int64), self._codes[ended] == OK
        if not len(values):
            return []
        widths = (step * 10**power for power in range(19) for step in (1, 2, 5))
        width = next(width for width in widths if width * most_bins >= values.max())
        # Bins are closed on the right, so calls that end at the total fall before its line.
        counts = np.bincount(2 * -(-values // width) + succeeded)
        return [
            (max(0, (key // 2 - 1) * width + 1), key // 2 * width, key % 2 == 1, count / len(self))
            for key, count in enumerate(counts.tolist())
            if count
        ]

    def to_frame(self) -> "pd.DataFrame":
        """One row for each call: attempts, elapsed_ms, code."""
        import pandas as pd

        codes = pd.Categorical.from_codes(self._codes, pd.Index([code.value for code in CODES]))
        return pd.DataFrame(
            {"attempts": self.attempts, "elapsed_ms": self.elapsed_ms, "code": codes}
        )

    def __repr__(self) -> str:
        lines = {
            "Calls": f"{len(self):,}",
            "Succeeded": f"{self.success_rate:.2%}",
            "Attempts per call": f"{self.mean_attempts:,.2f}",
            "Median time, ms": f"{self.latency_ms(50):,.0f}",
            "95th percentile, ms": f"{self.latency_ms(95):,.0f}",
            "99th percentile, ms": f"{self.latency_ms(99):,.0f}",
            "Never ending": self.never_ending and f"{self.never_ending:,}",
        }
        return two_columns(lines)


def _share(hits: NDArray[np.bool_]) -> Estimate:
    """Wilson's interval, which stays honest at 0% and 100%."""
    count, n = int(np.count_nonzero(hits)), len(hits)
    centre = (count + _Z**2 / 2) / (n + _Z**2)
    margin = _Z * math.sqrt(count * (n - count) / n + _Z**2 / 4) / (n + _Z**2)
    return Estimate(count / n, centre - margin if count else 0, centre + margin if count < n else 1)
