"""Pretend servers. A script holds one answer per attempt, and its last answer repeats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from reprlib import repr as brief

from ..core.checks import real_number
from ..core.codes import Code, to_code
from ..core.durations import Duration, as_text, to_ms
from ..core.rule import OK

FOREVER = -1  # as a latency or a duration
_DEADLINE_EXCEEDED = Code.DEADLINE_EXCEEDED.number


@dataclass(frozen=True)
class Answer:
    """What a server does with one attempt. Made by `reply`, `hang` or `flaky`."""

    code: Code
    latency_ms: int
    failure_rate: float | None = None  # set only if the answer is left to chance

    def __repr__(self) -> str:
        if self.latency_ms == FOREVER:
            return "hang()"
        latency = as_text(self.latency_ms)
        if self.failure_rate is None:
            return f"reply({self.code!r}, {latency!r})"
        return f"flaky(failure_rate={self.failure_rate}, latency={latency!r})"


Server = Answer | Sequence[Answer]
Script = tuple[Answer, ...]


def reply(code: str | int, latency: Duration = 0) -> Answer:
    """Answer with `code` after `latency`."""
    return Answer(to_code("code", code), to_ms("latency", latency))


def hang() -> Answer:
    """Never answer. The attempt ends as DEADLINE_EXCEEDED at its timeout, if it has one."""
    return Answer(Code.DEADLINE_EXCEEDED, FOREVER)


def flaky(failure_rate: float, latency: Duration = 0) -> Answer:
    """Answer UNAVAILABLE with this probability, otherwise OK, after an exponential latency.

    `latency` is the mean. Each attempt is drawn independently.
    """
    rate = real_number("failure_rate", failure_rate, 0, 1)
    return Answer(Code.UNAVAILABLE, to_ms("latency", latency), rate)


def to_script(server: object) -> Script:
    script = tuple(server) if isinstance(server, list | tuple) else (server,)
    if not script:
        raise ValueError("server is empty. Give it at least one answer, such as rl.hang().")
    for answer in script:
        if answer in (reply, hang, flaky):
            raise TypeError(f"server must be rl.{answer.__name__}(...), with its brackets.")
        if not isinstance(answer, Answer):
            raise TypeError(
                "server must be rl.reply(...), rl.hang(), rl.flaky(...) or a list of them, "
                f"not {brief(answer)}."
            )
    return script


def flaky_answer(
    code: int, mean_latency: int, failure_rate: float, code_draw: float, latency_draw: float
) -> tuple[int, int]:
    """Turn two uniform draws into a code and a latency."""
    latency = int(0.5 - mean_latency * math.log(1 - latency_draw))
    return (code if code_draw < failure_rate else OK), latency


def outcome(code: int, latency: int, timeout: int) -> tuple[int, int]:
    """The code that the client sees, and after how long.

    Assumption: an answer that arrives exactly at the timeout counts. In real life that is a race.
    """
    if timeout and (latency == FOREVER or latency > timeout):
        return _DEADLINE_EXCEEDED, timeout
    return code, latency
