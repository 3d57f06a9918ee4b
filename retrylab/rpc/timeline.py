"""Play one call against a pretend server, attempt by attempt."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ..core.checks import instance
from ..core.codes import CODES
from ..core.durations import Duration, in_ms, to_ms
from ..core.rule import (
    Plan,
    Rule,
    Stop,
    first_attempt,
    jittered_wait,
    next_attempt,
    stop_after,
    too_late,
)
from ..core.settings import MOST_ATTEMPTS, RetrySettings
from .servers import FOREVER, Script, Server, flaky_answer, outcome, to_script
from .trace import Attempt, RetryNotMade, Trace, attempt_of

WAITS = ("longest", "shortest", "random")
Draw = Callable[[], float]
WaitAfter = Callable[[Plan, int], int]  # from the attempt that failed, and when it ended
Step = tuple[Attempt, Stop, RetryNotMade | None]


def timeline(
    settings: RetrySettings,
    server: Server,
    *,
    waits: str | list[Duration] | tuple[Duration, ...] = "longest",
    seed: int | None = None,
) -> Trace:
    """Every attempt of one call, and why the call stopped. No real time passes.

    `server` is `reply(...)`, `hang()` or `flaky(...)`, or a list of them with one for each
    attempt; the last repeats. `waits` says what jitter draws: "longest" (as in Google's tables),
    "shortest", "random", or a list of durations to replay. `seed` fixes whatever is random.
    """
    rule = instance("settings", settings, RetrySettings).rule
    script = to_script(server)
    if isinstance(waits, list | tuple):
        waits = tuple(waits)
    elif instance("waits", waits, str) not in WAITS:
        raise ValueError(f"waits is {waits!r}. Use {', '.join(WAITS)} or a list of durations.")
    jitter: Draw = lambda: 0.0 if waits == "shortest" else 1.0  # noqa: E731
    faults: Draw | None = None
    if seed is not None or waits == "random" or any(a.failure_rate is not None for a in script):
        from ..randomness import Stream, draws, settle_seed  # NumPy, only when needed

        seed = settle_seed(seed)
        faults = draws(seed, Stream.FAULTS)
        if waits == "random":
            jitter = draws(seed, Stream.JITTER)

    if isinstance(waits, tuple):
        wait_after, limit = _replayed(rule, waits), MOST_ATTEMPTS
    else:
        wait_after, limit = drawn(rule, jitter), attempt_limit(rule, script)
    steps = list(islice(play(rule, script, wait_after, faults), limit))
    _, stop, not_made = steps[-1]
    if not stop:
        raise too_many_attempts(limit)
    return Trace(settings, tuple(step[0] for step in steps), stop, not_made, script, waits, seed)


def play(
    rule: Rule, script: Script, wait_after: WaitAfter, faults: Draw | None = None
) -> Iterator[Step]:
    """Yield each attempt with the decision that followed it."""
    plan, previous_timeout, stop = first_attempt(rule), 0, Stop.NOT_YET
    while not stop:
        answer = script[min(plan.number, len(script)) - 1]
        code, latency = answer.code.number, answer.latency_ms
        if faults and answer.failure_rate is not None:
            code, latency = flaky_answer(code, latency, answer.failure_rate, faults(), faults())
        code, duration = outcome(code, latency, plan.timeout)
        end = plan.start + duration
        ending = (math.inf, None) if duration == FOREVER else (end, CODES[code])
        attempt = attempt_of(rule, plan, previous_timeout, *ending)
        stop, not_made = Stop.NEVER if duration == FOREVER else stop_after(rule, plan, code), None
        if not stop:
            previous_timeout = plan.unclamped_timeout
            plan = next_attempt(rule, plan, end, wait_after(plan, end))
            if too_late(rule, plan.start):
                stop = Stop.OUT_OF_TIME
                not_made = RetryNotMade.of(plan)
        yield attempt, stop, not_made


def drawn(rule: Rule, jitter: Draw) -> WaitAfter:
    return lambda failed, now: jittered_wait(rule, failed, jitter())


def _replayed(rule: Rule, waits: Sequence[Duration]) -> WaitAfter:
    # Not held to the jitter's range: waits taken from a log, or from gax-java, may lie outside it.
    waits_ms = [to_ms(f"waits[{index}]", wait) for index, wait in enumerate(waits)]

    def wait_after(failed: Plan, now: int) -> int:
        if failed.number <= len(waits_ms):
            return waits_ms[failed.number - 1]
        if too_late(rule, now):
            return 0
        raise ValueError(
            f"waits has run out: attempt {failed.number} failed at {in_ms(now)} and the list "
            f"holds only {len(waits_ms)}. Add the wait before attempt {failed.number + 1}."
        )

    return wait_after


def attempt_limit(rule: Rule, script: Script) -> int:
    """How far to follow a call. If time stands still at the script's last answer, only to there."""
    timeless = rule.initial_delay == 0 and script[-1].latency_ms == 0
    endless = timeless and not rule.max_attempts and script[-1].failure_rate in (None, 1)
    return min(len(script), MOST_ATTEMPTS) if endless else MOST_ATTEMPTS


def too_many_attempts(limit: int) -> ValueError:
    if limit < MOST_ATTEMPTS:
        return ValueError(
            "This call never stops: its attempts and waits take no time, so total_timeout is never "
            "reached. Set max_attempts, raise initial_retry_delay, or give the server a latency."
        )
    return ValueError(
        f"This call makes more than {MOST_ATTEMPTS:,} attempts, the most that retrylab plays out. "
        "Lower max_attempts or total_timeout, or raise initial_retry_delay."
    )
