"""Many independent calls, on the same rule as the timeline, compiled."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..compiled import compiled
from ..core import rule as rule_module
from ..core.checks import instance, whole_number
from ..core.rule import (
    Rule,
    Stop,
    first_attempt,
    jittered_wait,
    next_attempt,
    stop_after,
    too_late,
)
from ..core.settings import RetrySettings
from ..randomness import Stream, generator, settle_seed
from . import servers
from .calls import Calls
from .servers import FOREVER, Server, flaky_answer, outcome, to_script
from .timeline import attempt_limit, too_many_attempts

MOST_CALLS = 20_000_000
MOST_ATTEMPTS_IN_ALL = 1_000_000_000
_BATCH = 5_000_000  # attempts between returns to Python, where an interrupt can get through
_SCRIPTED = -1.0  # in place of a failure rate


def sample(
    settings: RetrySettings, server: Server, *, n: int = 10_000, seed: int | None = None
) -> Calls:
    """Make `n` independent calls with random jitter, and see how they turn out.

    The first call is `timeline(settings, server, waits="random", seed=seed)`.
    """
    rule = instance("settings", settings, RetrySettings).rule
    script, n, seed = to_script(server), whole_number("n", n, 1, MOST_CALLS), settle_seed(seed)
    answers = np.array(
        [
            (a.code.number, a.latency_ms, _SCRIPTED if a.failure_rate is None else a.failure_rate)
            for a in script
        ],
        dtype=np.float64,
    )
    streams = generator(seed, Stream.JITTER), generator(seed, Stream.FAULTS)
    attempts, elapsed, codes = np.empty(n, np.int32), np.empty(n, np.int64), np.empty(n, np.int8)
    run = compiled(_run_batch, rule_module, servers)
    limit, done, spent = attempt_limit(rule, script), 0, 0
    while done < n:
        outputs = attempts[done:], elapsed[done:], codes[done:]
        calls, work = run(rule, answers, *streams, *outputs, limit)
        done, spent = done + calls, spent + work
        if attempts[done - 1] > limit:
            raise too_many_attempts(limit)
        if spent * n > MOST_ATTEMPTS_IN_ALL * done:
            raise ValueError(
                f"n is {n:,}, and each call makes about {spent // done:,} attempts. That is over "
                f"the limit of {MOST_ATTEMPTS_IN_ALL:,} attempts in all. Lower n or max_attempts."
            )
    return Calls(settings, script, seed, attempts, elapsed, codes)


def _run_batch(
    rule: Rule,
    answers: NDArray[np.float64],
    jitter: Generator,
    faults: Generator,
    attempts: NDArray[np.int32],
    elapsed: NDArray[np.int64],
    codes: NDArray[np.int8],
    limit: int,
) -> tuple[int, int]:
    """Fill the three output arrays from the start. Return the calls and attempts made."""
    work = 0
    for call in range(len(attempts)):
        plan = first_attempt(rule)
        while True:
            made, row = plan.number, min(plan.number, len(answers)) - 1
            code, latency, rate = int(answers[row, 0]), int(answers[row, 1]), answers[row, 2]
            if rate != _SCRIPTED:
                code, latency = flaky_answer(code, latency, rate, faults.random(), faults.random())
            code, duration = outcome(code, latency, plan.timeout)
            if duration == FOREVER:
                code = end = FOREVER
                break
            end = plan.start + duration
            if stop_after(rule, plan, code) != Stop.NOT_YET or made > limit:
                break
            plan = next_attempt(rule, plan, end, jittered_wait(rule, plan, jitter.random()))
            if too_late(rule, plan.start):
                break
        attempts[call], elapsed[call], codes[call] = made, end, code
        work += made
        if work >= _BATCH or made > limit:
            return call + 1, work
    return len(attempts), work
