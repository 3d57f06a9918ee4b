"""What Google does not publish about event retries. Every result lists those that it rests on."""

from dataclasses import dataclass, fields

from ..core.checks import instance, one_of, real_number
from ..core.durations import Duration, roughly, to_ms
from ..core.settings import JITTERS


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    multiplier: float = 2
    jitter: str = "none"
    immediate: Duration = "100ms"  # how long "as soon as possible" takes
    push_backoff: str = "larger"  # of it and the retry policy's wait; or "added", or "none"
    delivers_at_expiry: bool = False
    overrun: Duration = "1h"  # how long a handler may go on past its deadline
    reruns_crashes: bool = True  # even with retry off

    def __post_init__(self) -> None:
        real_number("multiplier", self.multiplier, 1)
        one_of("jitter", self.jitter, JITTERS)
        to_ms("immediate", self.immediate, low=1)
        one_of("push_backoff", self.push_backoff, ("larger", "added", "none"))
        instance("delivers_at_expiry", self.delivers_at_expiry, bool)
        to_ms("overrun", self.overrun)
        instance("reruns_crashes", self.reruns_crashes, bool)

    def changed(self) -> dict[str, object]:
        values = {field.name: (getattr(self, field.name), field.default) for field in fields(self)}
        return {name: value for name, (value, default) in values.items() if value != default}

    def in_words(self) -> dict[str, str]:
        jitter = "no" if self.jitter == "none" else self.jitter
        push = {"larger": "counts when it is the longer wait", "added": "is added to each wait"}
        verb = {True: "is", False: "is not"}
        return {
            "backoff": f"the wait grows {self.multiplier:g}-fold, with {jitter} jitter",
            "legacy": "the older policy waits a flat 10 s",
            "immediate": f"immediate means {roughly(to_ms('immediate', self.immediate))}",
            "push": f"push backoff doubles on each failure and {push[self.push_backoff]}"
            if self.push_backoff in push
            else "there is no push backoff",
            "edge": f"a delivery due just at expiry {verb[self.delivers_at_expiry]} made",
            "overrun": f"a late handler goes on for up to {roughly(to_ms('overrun', self.overrun))}"
            ", and its answer is ignored",
            "crash": f"a platform fault {verb[self.reruns_crashes]} rerun with retry off",
            "dead letter": "dead-lettering comes exactly at the limit, and never on expiry",
        }
