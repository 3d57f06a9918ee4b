"""What a platform does with an event whose handler fails."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..core.checks import instance, whole_number
from ..core.durations import UNIT_MS, Duration, as_text, in_ms, to_ms
from ..core.rule import Rule
from ..core.settings import JITTERS
from .assumptions import Assumptions

_S, _MIN, _H, _D = (UNIT_MS[unit] for unit in ("s", "min", "h", "d"))
_MIN_BACKOFF, _MAX_BACKOFF = 10 * _S, 600 * _S  # of functions, and of an empty retry policy


@dataclass(frozen=True, kw_only=True, repr=False)
class EventPolicy:
    """Made by `gen1`, `gen2` or `subscription`. What is unpublished is set with `assuming`."""

    kind: str
    retry: bool
    window_ms: int  # from the moment of publishing
    deadline_ms: int  # the function's timeout, or the ack deadline
    min_backoff_ms: int | None = _MIN_BACKOFF  # None for both means immediate redelivery
    max_backoff_ms: int | None = _MAX_BACKOFF
    push: bool = True
    extend_lease_ms: int = 0
    max_delivery_attempts: int | None = None
    dead_letter_permitted: bool = True
    assumptions: Assumptions = field(default_factory=Assumptions)

    @classmethod
    def gen1(
        cls, *, retry: bool = False, timeout: Duration = "60s", legacy: bool = False
    ) -> "EventPolicy":
        """A first-generation function: retried for 7 days.

        `legacy` is the policy of functions first deployed before backoff ran to 600 s. A redeploy
        does not replace it.
        """
        cap = _MIN_BACKOFF if instance("legacy", legacy, bool) else _MAX_BACKOFF
        return replace(
            cls.gen2(retry=retry, timeout=timeout),
            kind="gen1",
            window_ms=7 * _D,
            max_backoff_ms=cap,
        )

    @classmethod
    def gen2(cls, *, retry: bool = False, timeout: Duration = "60s") -> "EventPolicy":
        """A second-generation function: retried for 24 hours."""
        deadline = to_ms("timeout", timeout, _S, 540 * _S)
        return cls(
            kind="gen2",
            retry=instance("retry", retry, bool),
            window_ms=24 * _H,
            deadline_ms=deadline,
        )

    @classmethod
    def subscription(
        cls,
        *,
        min_backoff: Duration | None = None,
        max_backoff: Duration | None = None,
        ack_deadline: Duration = "10s",
        retention: Duration = "7d",
        max_delivery_attempts: int | None = None,
        dead_letter_permitted: bool = True,
        push: bool = True,
        extend_lease: Duration = 0,
    ) -> "EventPolicy":
        """A Pub/Sub subscription, within Pub/Sub's ranges.

        With neither backoff, redelivery is immediate. With one, the other is 10 s or 600 s.
        `max_delivery_attempts` adds a dead-letter topic, which does nothing unless Pub/Sub's
        service agent has its permissions. `extend_lease` is for how long a pull client keeps
        extending the deadline.
        """
        low, high = _backoff(min_backoff, max_backoff)
        lease = to_ms("extend_lease", extend_lease)
        if instance("push", push, bool) and lease:
            raise ValueError("extend_lease needs push=False: a push cannot extend its deadline.")
        # To Pub/Sub, 0 in either of these means the default.
        if to_ms("ack_deadline", ack_deadline) == 0:
            ack_deadline = "10s"
        limit = max_delivery_attempts
        if limit is not None:
            unset = type(limit) is int and limit == 0
            limit = 5 if unset else whole_number("max_delivery_attempts", limit, 5, 100)
        return cls(
            kind="subscription",
            retry=True,
            window_ms=to_ms("retention", retention, 10 * _MIN, 31 * _D),
            deadline_ms=to_ms("ack_deadline", ack_deadline, 10 * _S, 600 * _S),
            min_backoff_ms=low,
            max_backoff_ms=high,
            push=push,
            extend_lease_ms=lease,
            max_delivery_attempts=limit,
            dead_letter_permitted=instance("dead_letter_permitted", dead_letter_permitted, bool),
        )

    def assuming(self, **changes: Any) -> "EventPolicy":
        """A copy with other guesses at what Google does not publish. See `Assumptions`."""
        return replace(self, assumptions=replace(self.assumptions, **changes))

    def replace(self, **changes: Any) -> "EventPolicy":
        """A copy with some arguments changed, checked like a new one."""
        made: EventPolicy = getattr(EventPolicy, self.kind)(**self.arguments() | changes)
        return replace(made, assumptions=self.assumptions)

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments that build this policy."""
        if self.kind != "subscription":
            legacy = {"legacy": self.legacy} if self.kind == "gen1" else {}
            return {"retry": self.retry, "timeout": as_text(self.deadline_ms)} | legacy
        low, high = self.min_backoff_ms, self.max_backoff_ms
        return {
            "min_backoff": None if low is None else as_text(low),
            "max_backoff": None if high is None else as_text(high),
            "ack_deadline": as_text(self.deadline_ms),
            "retention": as_text(self.window_ms),
            "max_delivery_attempts": self.max_delivery_attempts,
            "dead_letter_permitted": self.dead_letter_permitted,
            "push": self.push,
            "extend_lease": as_text(self.extend_lease_ms),
        }

    @property
    def legacy(self) -> bool:
        return self.kind == "gen1" and self.max_backoff_ms == _MIN_BACKOFF

    @property
    def patience_ms(self) -> int:
        """How long the platform waits for an answer."""
        return max(self.deadline_ms, self.extend_lease_ms)

    @property
    def dead_letters_after(self) -> int:
        """The limit that is really in force, or 0."""
        return (self.dead_letter_permitted and self.max_delivery_attempts) or 0

    @cached_property
    def rule(self) -> Rule:
        """The same rule as a client's: the window is its total, and the limit its max_attempts."""
        guess = self.assumptions
        soonest = to_ms("immediate", guess.immediate)
        return Rule(
            initial_delay=max(self.min_backoff_ms or 0, soonest),
            delay_multiplier=float(guess.multiplier),
            max_delay=max(self.max_backoff_ms or 0, soonest),
            initial_timeout=0,  # the window does not cut a delivery short
            timeout_multiplier=1.0,
            max_timeout=0,
            total=self.window_ms + guess.delivers_at_expiry,
            max_attempts=self.dead_letters_after,
            retryable=-1,
            jitter=JITTERS[guess.jitter],
        )

    def __repr__(self) -> str:
        defaults = getattr(EventPolicy, self.kind)().arguments()
        given = [f"{k}={v!r}" for k, v in self.arguments().items() if v != defaults[k]]
        assumed = [f"{k}={v!r}" for k, v in self.assumptions.changed().items()]
        assuming = f".assuming({', '.join(assumed)})" if assumed else ""
        return f"EventPolicy.{self.kind}({', '.join(given)}){assuming}"


def _backoff(low: Duration | None, high: Duration | None) -> tuple[int | None, int | None]:
    if low is None and high is None:
        return None, None
    low_ms = _MIN_BACKOFF if low is None else to_ms("min_backoff", low, 0, _MAX_BACKOFF)
    high_ms = _MAX_BACKOFF if high is None else to_ms("max_backoff", high, 0, _MAX_BACKOFF)
    if high_ms < low_ms:
        raise ValueError(
            f"max_backoff ({in_ms(high_ms)}) is below min_backoff ({in_ms(low_ms)}"
            f"{', the default' if low is None else ''}). Raise it, or lower min_backoff."
        )
    return low_ms, high_ms
