"""The server of a storm: a quota, a bounded first-in, first-out queue, and workers.

In such a queue, a job's start and finish are known the moment that it is admitted. So is the
attempt's result, and the server needs no events of its own.
"""

import math

from ..core.codes import Code
from ..core.rule import OK
from .heap import Ints, replace_top
from .world import ATTEMPTS, NEVER, QUEUE, REJECTIONS, THROTTLED, TIMEOUTS, WASTED, World

_TIMED_OUT, _FULL, _OVER_QUOTA = (
    code.number for code in (Code.DEADLINE_EXCEEDED, Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED)
)
_HEAD, _WAITING, _SECOND, _USED, STATE = range(5)


def admit(
    world: World,
    state: Ints,
    idle_at: Ints,
    starts: Ints,
    counts: Ints,
    now: int,
    timeout_ms: int,
    draw: float,
) -> tuple[int, int]:
    """The code that the client gets, and when: NEVER if that is past the end of `counts`.

    `idle_at` is a heap of when each worker is free, and `starts` a ring of when each job starts.
    """
    row = now // world.bucket
    counts[row, ATTEMPTS] += 1
    if world.quota:
        if now // 1_000_000 > state[_SECOND]:
            state[_SECOND], state[_USED] = now // 1_000_000, 0
        state[_USED] += 1
        if state[_USED] > world.quota:
            counts[row, THROTTLED] += 1
            return _OVER_QUOTA, now

    head, waiting, ring = state[_HEAD], state[_WAITING], len(starts) - 1
    while waiting and starts[head] <= now:
        head, waiting = (head + 1) & ring, waiting - 1
    state[_HEAD], state[_WAITING] = head, waiting
    start = max(now, idle_at[0])
    if start > now and waiting == world.queue_limit:
        counts[row, REJECTIONS] += 1
        return _FULL, now

    deadline = now + 1000 * timeout_ms if timeout_ms else NEVER
    works, finish = not (world.drop_expired and start >= deadline), start
    if works:
        finish = world.outage_end if world.outage_start <= start < world.outage_end else start
        finish += int(-world.service * math.log(1 - draw))
        replace_top(idle_at, world.workers, finish)
    if finish >= len(counts) * world.bucket:
        return _TIMED_OUT, NEVER
    if start > now:
        starts[(head + waiting) & ring], state[_WAITING] = start, waiting + 1
        counts[row, QUEUE] += 1
        counts[start // world.bucket, QUEUE] -= 1
    if works and finish <= deadline:
        return OK, finish
    counts[deadline // world.bucket, TIMEOUTS] += 1
    counts[finish // world.bucket, WASTED] += works
    return _TIMED_OUT, deadline
