"""Services that call each other, and each retry: the attempts multiply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..core.checks import instance, listed, whole_number
from ..core.rule import OK, first_attempt, jittered_wait, next_attempt, stop_after, too_late
from ..core.settings import RetrySettings
from ..randomness import Stream, draws, settle_seed
from ..rpc.servers import FOREVER, Answer, flaky_answer, outcome

if TYPE_CHECKING:
    import pandas as pd

MOST_ATTEMPTS_IN_ALL = 1_000_000


@dataclass(frozen=True, repr=False)
class Layers:
    requests: list[float]  # that each layer sends, for each call at the top
    success_rate: float

    @property
    def amplification(self) -> float:
        return self.requests[-1]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({"layer": range(1, len(self.requests) + 1), "requests": self.requests})

    def __repr__(self) -> str:
        chain = " → ".join(
            f"{count:,.3g}" if count < 1000 else f"{count:,.0f}" for count in self.requests
        )
        return f"1 call → {chain} requests. {self.success_rate:.1%} of calls succeed."


def layers(
    settings: Sequence[RetrySettings], server: Answer, *, n: int = 200, seed: int | None = None
) -> Layers:
    """`n` calls down a chain of services, each with its own settings, to `server` at the bottom.

    A service passes its last error up, and goes on retrying after its own caller has timed out.
    """
    rules = [
        instance("each of settings", each, RetrySettings).rule
        for each in listed("settings", settings)
    ]
    whole_number("the number of layers", len(rules), 1, 20)
    n, seed = whole_number("n", n, 1, 10**6), settle_seed(seed)
    answer = instance("server", server, Answer)
    jitter, faults = draws(seed, Stream.JITTER), draws(seed, Stream.FAULTS)
    sent = [0] * len(rules)

    def call(depth: int) -> tuple[int, int]:
        if depth == len(rules):
            fixed = answer.code.number, answer.latency_ms
            rate = answer.failure_rate
            return fixed if rate is None else flaky_answer(*fixed, rate, faults(), faults())
        rule = rules[depth]
        plan = first_attempt(rule)
        while True:
            sent[depth] += 1
            if sent[depth] * n > MOST_ATTEMPTS_IN_ALL * max(begun, n // 10):
                raise ValueError(
                    f"These calls are on course for over {MOST_ATTEMPTS_IN_ALL:,} attempts in one "
                    "layer. Lower n or max_attempts."
                )
            code, duration = outcome(*call(depth + 1), plan.timeout)
            end = plan.start + duration
            if duration == FOREVER or stop_after(rule, plan, code):
                return code, FOREVER if duration == FOREVER else end
            plan = next_attempt(rule, plan, end, jittered_wait(rule, plan, jitter()))
            if too_late(rule, plan.start):
                return code, end

    successes = 0
    for begun in range(1, n + 1):  # noqa: B007 - `call` reads it
        successes += call(0)[0] == OK
    return Layers([count / n for count in sent], successes / n)
