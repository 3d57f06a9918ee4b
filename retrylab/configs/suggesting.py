"""Search for client settings that meet some goals, or find which of the goals conflict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from ..core.checks import real_number
from ..core.durations import UNIT_MS, Duration, as_text, roughly, to_ms
from ..core.settings import RetrySettings
from ..rpc.bounds import typical
from ..rpc.sampling import sample
from ..rpc.servers import reply

_SURVIVING = 0.99  # of calls
_DELAYS = (100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 60_000, 300_000)
_MULTIPLIERS = (2, 1.3, 3)
_LATENCY = 10
_DOWN = reply("UNAVAILABLE", f"{_LATENCY}ms")


@dataclass(frozen=True, repr=False)
class Suggestion:
    settings: RetrySettings | None
    conflict: tuple[str, ...]  # the fewest goals that no settings met together
    explanation: str

    def __repr__(self) -> str:
        return f"{self.settings!r}\n{self.explanation}" if self.settings else self.explanation


def suggest(
    *,
    outage: Duration | None = None,
    within: Duration | None = None,
    load: float | None = None,
    rpc_timeout: Duration = "2s",
) -> Suggestion:
    """Of the settings that meet the goals, those whose first retry comes soonest.

    outage       99% of the calls that begin with an outage this long must outlast it.
    within       No call may take longer, even if the server hangs.
    load         The most attempts for each call, on average, while the server is down.
    rpc_timeout  For each attempt. Make it longer than a healthy answer.
    """
    goals = {
        "outage": None if outage is None else to_ms("outage", outage, 1, UNIT_MS["d"]),
        "within": None if within is None else to_ms("within", within, 1, UNIT_MS["d"]),
        "load": None if load is None else real_number("load", load, 1, 10_000),
    }
    given = {name: value for name, value in goals.items() if value is not None}
    if not given:
        raise ValueError("Give at least one goal: outage, within or load.")
    timeout = to_ms("rpc_timeout", rpc_timeout, low=1)
    if found := _search(given, timeout):
        return found
    subsets = (names for size in (1, 2, 3) for names in combinations(given, size))
    conflict = next(
        names for names in subsets if not _search({n: given[n] for n in names}, timeout)
    )
    words = {
        "outage": f"outlast an outage of {roughly(given.get('outage', 0))}",
        "within": f"end within {roughly(given.get('within', 0))}",
        "load": f"keep to {given.get('load', 0):g}× the load",
    }
    wanted = " and ".join(words[name] for name in conflict)
    return Suggestion(
        None, conflict, f"None of the settings tried can {wanted}. Relax one of these."
    )


def _search(goals: dict[str, float], timeout: int) -> Suggestion | None:
    for settings in _candidates(goals, timeout):
        if typical(settings, _DOWN)[0] > 2 * goals.get("load", 200):
            continue  # not worth sampling
        # One of many candidates can pass by luck, so a larger sample on a fresh seed confirms it.
        if _measure(settings, goals, 1000, seed=1) and (
            words := _measure(settings, goals, 50_000, seed=2)
        ):
            return Suggestion(settings, (), words)
    return None


def _candidates(goals: dict[str, float], timeout: int) -> Iterator[RetrySettings]:
    outage = int(goals.get("outage", 0))
    totals = (
        [int(goals["within"])]
        if "within" in goals
        else [2 * outage or 60_000, 10 * outage or 60_000]
    )
    counts = [0, math.floor(goals["load"])] if "load" in goals else [0]
    for delay, total, cap, multiplier, count in product(
        _DELAYS, totals, _DELAYS[::-1], _MULTIPLIERS, counts
    ):
        if delay <= cap <= max(total, _DELAYS[0]):
            yield RetrySettings(
                initial_retry_delay=as_text(delay),
                retry_delay_multiplier=multiplier if delay < cap else 1,
                max_retry_delay=as_text(cap),
                initial_rpc_timeout=as_text(min(timeout, total)),
                max_rpc_timeout=as_text(min(timeout, total)),
                total_timeout=as_text(total),
                max_attempts=count,
            )


def _measure(settings: RetrySettings, goals: dict[str, float], n: int, seed: int) -> str:
    """What the settings achieve, or nothing if they miss a goal."""
    calls, outage = sample(settings, _DOWN, n=n, seed=seed), goals.get("outage", 0)
    surviving = float((calls.elapsed_ms - _LATENCY >= outage).mean()) if outage else 1
    attempts = calls.mean_attempts
    if surviving < _SURVIVING or attempts.high > goals.get("load", math.inf):
        return ""
    lasts = f"{surviving:.1%} outlast the outage, and " if outage else ""
    return (
        f"Confirmed on {n:,} fresh calls: {lasts}they average {attempts.value:.1f} attempts "
        f"while the server is down. None takes over {roughly(settings.total_timeout_ms)}."
    )
