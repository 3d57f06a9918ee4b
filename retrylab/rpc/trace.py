"""The record of one call: its attempts, and why it stopped."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..core.codes import Code
from ..core.durations import Duration, in_ms
from ..core.rule import Plan, Rule, Stop, retries_off
from ..core.settings import RetrySettings
from .servers import Script

if TYPE_CHECKING:
    import pandas as pd


class Attempt(NamedTuple):
    """One try. One that hangs with no timeout has `end_ms` infinity and `code` None."""

    number: int
    rpc_timeout_ms: int  # 0 = none
    delay_ms: int  # nominal, before jitter
    start_ms: int
    end_ms: float
    code: Code | None
    wait_ms: int
    timeout_set_by: str  # the name of a setting, or "nothing"
    unclamped_timeout_ms: int


def attempt_of(
    rule: Rule, plan: Plan, previous_timeout: int, end: float, code: Code | None
) -> Attempt:
    number, delay, wait, start, unclamped, timeout = plan
    set_by = _timeout_set_by(rule, plan, previous_timeout)
    return Attempt(number, timeout, delay, start, end, code, wait, set_by, unclamped)


def _timeout_set_by(rule: Rule, plan: Plan, previous_timeout: int) -> str:
    if plan.timeout == 0:
        return "nothing"
    if plan.timeout < plan.unclamped_timeout or retries_off(rule):
        return "total_timeout"
    if previous_timeout * rule.timeout_multiplier > rule.max_timeout:
        return "max_rpc_timeout"
    grew = plan.timeout > rule.initial_timeout
    return "rpc_timeout_multiplier" if grew else "initial_rpc_timeout"


class RetryNotMade(NamedTuple):
    """A retry that was scheduled, and dropped because it would start too late."""

    number: int
    delay_ms: int
    wait_ms: int
    start_ms: int

    @classmethod
    def of(cls, plan: Plan) -> "RetryNotMade":
        return cls(plan.number, plan.delay, plan.wait, plan.start)


@dataclass(frozen=True, repr=False)
class Trace:
    """One call from start to end, and the inputs that replay it."""

    settings: RetrySettings
    attempts: tuple[Attempt, ...]
    stop: Stop
    not_made: RetryNotMade | None
    server: Script
    waits: str | tuple[Duration, ...]
    seed: int | None
    refused: str = ""  # in a real call, the exception that `on` did not accept

    @property
    def code(self) -> Code | None:
        """What the caller gets: the last attempt's own code. None if the call never ends."""
        return self.attempts[-1].code

    @property
    def elapsed_ms(self) -> float:
        """When the caller gets it, in whole ms. Infinity if the call never ends."""
        return self.attempts[-1].end_ms

    @property
    def stop_reason(self) -> str:
        """Why the call stopped, in a sentence."""
        made, when = len(self.attempts), in_ms(self.elapsed_ms)
        if self.stop is Stop.SUCCEEDED:
            return f"Succeeded at {when}, on attempt {made:,}."
        if self.stop is Stop.NEVER:
            missing = "total_timeout" if retries_off(self.settings.rule) else "initial_rpc_timeout"
            return f"Never ends: attempt {made:,} hangs and has no timeout, as {missing} is 0."
        if self.not_made:
            start, total = self.not_made.start_ms, self.settings.total_timeout_ms
            limit = f"the {in_ms(total)} total timeout"
            late = f"after {limit}" if start > total else f"with nothing left of {limit}"
            retry = f"attempt {made + 1:,} would start at {in_ms(start)}"
            return f"Gave up at {when}: {retry}, {late}."
        return f"Gave up at {when}: {self._obstacle()}, so attempt {made + 1:,} is not made."

    def _obstacle(self) -> str:
        if self.refused:
            return f"{self.refused} is not an error to retry on"
        if self.stop is Stop.NOT_RETRYABLE:
            return f"{self.code} is not in retryable_codes"
        if len(self.attempts) == self.settings.max_attempts:
            return f"max_attempts is {self.settings.max_attempts:,}"
        if not self.settings.retryable_codes:
            return "retryable_codes is empty"
        return "retries are off when total_timeout and max_attempts are both 0"

    def to_frame(self) -> "pd.DataFrame":
        """One row for each attempt."""
        import pandas as pd

        columns = ["number", "delay_ms", "wait_ms", "start_ms", "end_ms", "code"]
        frame = pd.DataFrame(self.attempts, columns=Attempt._fields).astype({"code": "str"})
        return frame[[*columns, "rpc_timeout_ms", "timeout_set_by"]]

    def __repr__(self) -> str:
        lines = [
            f"Attempt {a.number:,}: {a.start_ms:,} to {in_ms(a.end_ms)}, {a.code or 'no answer'}"
            for a in (self.attempts if len(self.attempts) <= 12 else self._first_and_last())
        ]
        if len(lines) < len(self.attempts):
            lines.insert(4, f"({len(self.attempts) - len(lines):,} more attempts)")
        return "\n".join([*lines, self.stop_reason])

    def _first_and_last(self) -> tuple[Attempt, ...]:
        return self.attempts[:4] + self.attempts[-2:]
