"""When a failed event comes back: the client's backoff rule, plus Pub/Sub's push backoff."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..core.durations import to_ms
from ..core.rule import NO_JITTER, Plan, first_attempt, grow, jittered_wait, next_attempt
from ..core.settings import MOST_ATTEMPTS
from .policy import EventPolicy

_PUSH_SHORTEST, _PUSH_LONGEST = 100, 60_000


class Schedule:
    """The waits of one subscription or function. Push backoff is shared by all of its events."""

    def __init__(self, policy: EventPolicy, draw: Callable[[], float]) -> None:
        self._rule, self._draw, guess = policy.rule, draw, policy.assumptions
        self._soonest = to_ms("immediate", guess.immediate)
        pushed = policy.kind == "subscription" and policy.push
        self._push_backoff = guess.push_backoff if pushed else "none"
        self._push_wait = 0
        self.first = first_attempt(self._rule)
        self._known: dict[int, Plan] = {}

    def after_failure(self, last: Plan) -> tuple[Plan, int]:
        """The backoff's next state, and the wait that really follows."""
        # Without jitter every event follows the same plans, and the delay alone identifies one.
        plan = self._known.get(last.delay)
        if plan is None:
            rule, fixed = self._rule, self._rule.jitter == NO_JITTER
            wait = jittered_wait(rule, last, 0 if fixed else self._draw())
            plan = next_attempt(rule, last, 0, max(wait, self._soonest))
            if fixed:
                self._known[last.delay] = plan
        if self._push_backoff == "none":
            return plan, plan.wait
        self._push_wait = max(grow(self._push_wait, 2, _PUSH_LONGEST), _PUSH_SHORTEST)
        added = self._push_backoff == "added"
        return plan, plan.wait + self._push_wait if added else max(plan.wait, self._push_wait)

    def after_success(self) -> None:
        self._push_wait //= 2


class Poison(NamedTuple):
    """What becomes of one event whose handler always fails at once."""

    deliveries: int
    last_delivery_ms: int  # so also the longest outage that the event would survive
    outcome: str


def failures(policy: EventPolicy) -> Iterator[tuple[int, int]]:
    """The nominal delay and the wait after each failure of one event, with jitter mid-range."""
    schedule = Schedule(policy, lambda: 0.5)
    plan = schedule.first
    while True:
        plan, wait = schedule.after_failure(plan)
        yield plan.delay, wait


def poison(policy: EventPolicy, until_ms: int | None = None) -> Poison:
    """Worked out without delivering."""
    if not policy.retry:
        return Poison(1, 0, "dropped")
    pauses, limit = failures(policy), policy.dead_letters_after
    end = policy.rule.total if until_ms is None else min(until_ms, policy.rule.total)
    made, now, steady, previous = 1, 0, 0, None
    while made != limit:
        _, wait = pause = next(pauses)
        if now + wait >= end:
            return Poison(made, now, "expired")
        # Push backoff can lie hidden under a longer wait for its first ten doublings.
        steady, previous = steady + 1 if pause == previous else 0, pause
        settled = not limit and (steady > 10 or made > MOST_ATTEMPTS)
        steps = (end - 1 - now) // wait if settled else 1
        made, now = made + steps, now + steps * wait
    return Poison(made, now, "dead_lettered")
