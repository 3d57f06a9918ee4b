"""RetrySettings: the names, zeros and checks of gax-java's class of that name."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Integral
from typing import Any

from .checks import one_of, real_number, whole_number
from .codes import Code, to_code
from .durations import Duration, as_text, in_ms, to_ms
from .rule import (
    DECORRELATED,
    EQUAL,
    FULL,
    GAX,
    GRPC,
    NO_JITTER,
    Plan,
    Rule,
    first_attempt,
    jittered_wait,
    next_attempt,
)

JITTERS = {
    "none": NO_JITTER,
    "full": FULL,
    "gax": GAX,
    "equal": EQUAL,
    "decorrelated": DECORRELATED,
    "grpc": GRPC,
}
MOST_ATTEMPTS = 200_000  # the longest call that retrylab plays out attempt by attempt
_JAVA_INT_MAX = 2**31 - 1
_SET_BY_LOGICAL_TIMEOUT = (
    "initial_rpc_timeout",
    "rpc_timeout_multiplier",
    "max_rpc_timeout",
    "total_timeout",
)


@dataclass(frozen=True, init=False, repr=False)
class RetrySettings:
    """When one RPC method is retried, how long it waits, and how long it may take.

    Durations go in with a unit ("200ms", "1.5s") and are read back as `..._ms`.

    initial_retry_delay, retry_delay_multiplier, max_retry_delay
        The delay before the first retry, its growth and its cap.
    initial_rpc_timeout, rpc_timeout_multiplier, max_rpc_timeout
        The first attempt's timeout, its growth and its cap. 0 leaves attempts with no deadline.
    total_timeout, max_attempts
        Bounds on the whole call. 0 is no bound, but with both at 0 nothing is retried.
    logical_timeout
        Shorthand for one value as the initial RPC, maximum RPC and total timeout.
    retryable_codes
        The failures worth retrying. An empty set retries nothing.
    jitter
        How a delay d becomes a wait: "full" 1..d, "gax" 0..d-1, "equal" d/2..d,
        "grpc" 0.8d..1.2d, "decorrelated" up to three times the last wait, or "none".
    """

    initial_retry_delay_ms: int
    retry_delay_multiplier: float
    max_retry_delay_ms: int
    initial_rpc_timeout_ms: int
    rpc_timeout_multiplier: float
    max_rpc_timeout_ms: int
    total_timeout_ms: int
    max_attempts: int
    retryable_codes: frozenset[Code]
    jitter: str

    def __init__(
        self,
        *,
        initial_retry_delay: Duration = 0,
        retry_delay_multiplier: float = 1,
        max_retry_delay: Duration = 0,
        initial_rpc_timeout: Duration = 0,
        rpc_timeout_multiplier: float = 1,
        max_rpc_timeout: Duration = 0,
        total_timeout: Duration = 0,
        max_attempts: int = 0,
        logical_timeout: Duration | None = None,
        retryable_codes: Iterable[str | int] = (Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED),
        jitter: str = "full",
    ) -> None:
        if logical_timeout is not None:
            to_ms("logical_timeout", logical_timeout)
            timeouts = (initial_rpc_timeout, rpc_timeout_multiplier, max_rpc_timeout, total_timeout)
            if timeouts != (0, 1, 0, 0):
                names = ", ".join(_SET_BY_LOGICAL_TIMEOUT)
                raise ValueError(f"logical_timeout sets {names}. Give it or them, not both.")
            initial_rpc_timeout = max_rpc_timeout = total_timeout = logical_timeout

        # In gax-java's order, so that settings with two faults are refused for the same one.
        vars(self).update(
            total_timeout_ms=to_ms("total_timeout", total_timeout),
            initial_retry_delay_ms=(delay := to_ms("initial_retry_delay", initial_retry_delay)),
            retry_delay_multiplier=real_number("retry_delay_multiplier", retry_delay_multiplier, 1),
            max_retry_delay_ms=_cap("retry_delay", max_retry_delay, delay),
            max_attempts=whole_number("max_attempts", max_attempts, 0, _JAVA_INT_MAX),
            initial_rpc_timeout_ms=(timeout := to_ms("initial_rpc_timeout", initial_rpc_timeout)),
            max_rpc_timeout_ms=_cap("rpc_timeout", max_rpc_timeout, timeout),
            rpc_timeout_multiplier=real_number("rpc_timeout_multiplier", rpc_timeout_multiplier, 1),
            retryable_codes=_code_set(retryable_codes),
            jitter=one_of("jitter", jitter, JITTERS),
        )

    @cached_property
    def rule(self) -> Rule:
        """These settings as the plain numbers that the rule works on."""
        numbers = [getattr(self, field.name) for field in fields(self)[:8]]
        retryable = sum(1 << code.number for code in self.retryable_codes)
        return Rule._make([*numbers, retryable, JITTERS[self.jitter]])

    def delays(self, n: int) -> list[int]:
        """The first `n` nominal delays in ms, whether or not a call would get that far."""
        return [plan.delay for plan in self._retries(n, draw=1)]

    def wait_ranges(self, n: int) -> list[tuple[int, int]]:
        """The shortest and longest wait, in ms, that jitter allows before each of `n` retries."""
        both = zip(self._retries(n, draw=0), self._retries(n, draw=1), strict=True)
        return [(shortest.wait, longest.wait) for shortest, longest in both]

    def _retries(self, n: int, draw: float) -> Iterator[Plan]:
        plan = first_attempt(self.rule)
        for _ in range(whole_number("n", n, 0, MOST_ATTEMPTS)):
            plan = next_attempt(self.rule, plan, 0, jittered_wait(self.rule, plan, draw))
            yield plan

    def replace(self, **changes: Any) -> "RetrySettings":
        """A copy with some arguments changed, checked like a new one."""
        kept = self.arguments()
        if changes.get("logical_timeout") is not None:
            kept = {name: kept[name] for name in kept if name not in _SET_BY_LOGICAL_TIMEOUT}
        return RetrySettings(**kept | changes)

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments that build these settings."""
        arguments = {}
        for field in fields(self):
            name, value = field.name.removesuffix("_ms"), getattr(self, field.name)
            arguments[name] = value if name == field.name else as_text(value)
        return arguments | {"retryable_codes": sorted(self.retryable_codes)}

    def __repr__(self) -> str:
        defaults = RetrySettings().arguments()
        lines = [f"    {k}={v!r},\n" for k, v in self.arguments().items() if v != defaults[k]]
        return f"RetrySettings(\n{''.join(lines)})" if lines else "RetrySettings()"


def _cap(name: str, value: Duration, initial: int) -> int:
    cap = to_ms(f"max_{name}", value)
    if cap < initial:
        raise ValueError(
            f"max_{name} ({in_ms(cap)}) is below initial_{name} ({in_ms(initial)}). "
            f"Raise it to at least {in_ms(initial)}."
        )
    return cap


def _code_set(codes: object) -> frozenset[Code]:
    if isinstance(codes, str | bytes | Integral) or not isinstance(codes, Iterable):
        return frozenset([to_code("retryable_codes", codes)])
    return frozenset(to_code("retryable_codes", code) for code in codes)
