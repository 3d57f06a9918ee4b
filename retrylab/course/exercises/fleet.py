"""Lessons 06 and 07. Whatever is random is judged on several seeds."""

from typing import TYPE_CHECKING, Any

import retrylab as rl

from ...core.checks import instance
from ...core.durations import roughly
from ...core.rule import retries_off
from . import as_settings, call, expect, require

if TYPE_CHECKING:
    from ...fleet.result import Storm


def _storms(settings: rl.RetrySettings, **world: Any) -> list["Storm"]:
    return [rl.storm(settings, **world, seed=seed) for seed in range(101, 106)]


def spread_the_herd(answer: Any) -> str:
    settings = as_settings(answer)
    hint = "They come back in step." if settings.jitter == "none" else "Spread them over longer."
    for result in _storms(settings, herd=1000, workers=10, service_time="50ms", queue_limit=20):
        failed, each = result.total("failures"), result.amplification
        require(failed <= 10, f"{failed:,} calls fail, after {each:.1f} attempts each. {hint}")
        require(each <= 4, f"The calls average {each:.1f} attempts. {hint}")
        slow = result.latency_ms(95)
        require(slow <= 15_000, f"The slowest 5% take over {roughly(slow)}. Wait less.")
    return "The server needs 5 s for the herd, so the waits must spread it over about that long."


def live_within_the_quota(answer: Any) -> str:
    for result in _storms(as_settings(answer), herd=2000, quota=100, workers=50):
        failed, each = result.total("failures"), result.amplification
        listed = "RESOURCE_EXHAUSTED" in result.settings.retryable_codes
        hint = (
            "At 100 a second the batch needs 20 s." if listed else "Which code does a quota give?"
        )
        require(not failed, f"{failed:,} calls fail. {hint}")
        require(each <= 6, f"The calls average {each:.1f} attempts. Raise the delay or multiplier.")
    return "No retry policy can beat the quota. A good one only stops hammering it."


def write_the_budget(answer: Any) -> str:
    for results, allowed, hint in [
        ("FFFF", True, "Four failures leave 6 of 10 tokens."),
        ("FFFFF", False, "There is no retry at or below half of the bucket."),
        ("FFFFFS", True, "Each success adds the ratio."),
        ("S" * 8 + "FFFFF", False, "The bucket cannot overflow."),
        ("F" * 14 + "S" * 11, True, "The tokens cannot go below 0."),
    ]:
        expect(answer, (results, 10, 0.5), allowed, hint)
    return "When most attempts fail, retries stop until successes have paid for them."


def attempts_at_the_bottom(answer: Any) -> str:
    for counts, total in [([3], 3), ([4, 4, 4], 64), ([2, 1, 5], 10)]:
        expect(answer, (counts,), total, "Each attempt above is a whole call below: they multiply.")
    return "Retry in one layer, and let the others pass the error on."


def size_the_queue(answer: Any) -> str:
    for workers, service_ms, timeout_ms in [(10, 100, 1000), (3, 10, 1000), (40, 200, 2000)]:
        limit = call(answer, workers, service_ms / 1000, timeout_ms / 1000)
        timeout, rate = f"{timeout_ms}ms", 0.8 * workers * 1000 / service_ms
        settings = rl.RetrySettings(
            max_attempts=4, initial_rpc_timeout=timeout, max_rpc_timeout=timeout
        )
        world = {"workers": workers, "service_time": f"{service_ms}ms", "queue_limit": round(limit)}
        where = f"With {workers} workers of {service_ms} ms, a queue of {limit}"
        for result in _storms(settings, **world, arrival_rate=rate):
            require(result.success_rate > 0.995, f"{where} turns away calls on a normal day.")
        for result in _storms(settings, **world, arrival_rate=rate, outage=("10s", "10s")):
            require(result.recovered, f"{where} never recovers. How long does its last job wait?")
    return "If the last job in the queue is served in time, no work is wasted, and no storm lasts."


def survive_the_outage(answer: Any) -> str:
    plan = instance("The answer", answer, dict)
    allowed = {"settings", "queue_limit", "retry_budget", "breaker", "drop_expired"}
    require(plan.keys() <= allowed, f"You may set only {', '.join(sorted(allowed))}.")
    world = {name: value for name, value in plan.items() if name != "settings"}
    settings = as_settings(plan.get("settings"))
    require(not retries_off(settings.rule), "No switching retries off.")
    require(0 < settings.initial_rpc_timeout_ms <= 2000, "Keep an RPC timeout, of 2 s at most.")
    for result in _storms(
        settings, **world, arrival_rate=80, duration="120s", outage=("30s", "10s")
    ):
        late = result.recovery_ms or 0
        require(
            result.recovered, "It never recovers. Is the server working for clients who have left?"
        )
        require(late <= 10_000, f"It takes {roughly(late)} to recover. Hold the backlog down.")
        slow = result.latency_ms(95)
        require(slow <= 2000, f"The slowest 5% of successes take over {roughly(slow)}.")
    for result in _storms(settings, **world, arrival_rate=80, outage=("30s", "1500ms")):
        failed = result.total("failures")
        require(failed <= 20, f"A 1.5 s blip fails {failed:,} calls. Let the retries outlast it.")
    return "Retries hide the blip, and cannot keep the service down."
