"""What a policy will do, in a few figures. They are derived, so they are the same on every run."""

from dataclasses import dataclass

from ..core.codes import Code
from ..core.durations import roughly
from ..core.settings import RetrySettings
from ..core.words import counted, from_to
from ..events.policy import EventPolicy
from ..events.schedule import poison
from ..rpc.bounds import bounds, typical
from ..rpc.servers import Answer, hang, reply
from .entry import Policy

_QUICK_MS = 10


def quick_failure(settings: RetrySettings) -> Answer:
    """A server that is down, and says so in 10 ms with a code that these settings retry."""
    listed = sorted(settings.retryable_codes - {Code.OK})
    code = Code.UNAVAILABLE if Code.UNAVAILABLE in listed or not listed else listed[0]
    return reply(code, f"{_QUICK_MS}ms")


def _survives(outage_ms: float) -> str:
    return f"an outage of about {roughly(outage_ms)}" if outage_ms else "no outage"


@dataclass(frozen=True)
class CallFacts:
    """Against a server that hangs, or that fails quickly. Infinity means no limit."""

    policy: RetrySettings
    fewest_attempts: float
    most_attempts: float
    longest_ms: float
    amplification: float  # the attempts of a typical call while the server fails quickly
    longest_outage_ms: float  # when that call's last attempt starts
    hang_attempts: float  # the most, against a hang

    @property
    def codes(self) -> list[Code]:
        return sorted(self.policy.retryable_codes)

    def in_words(self) -> dict[str, str]:
        return {
            "Attempts": from_to(self.fewest_attempts, self.most_attempts),
            "Longest call": roughly(self.longest_ms),
            "Load when down": f"about {self.amplification:,}×",
            "Survives": _survives(self.longest_outage_ms),
        }


@dataclass(frozen=True)
class EventFacts:
    """For one event whose handler fails at once."""

    policy: EventPolicy
    amplification: int
    longest_outage_ms: int
    poison_outcome: str

    def in_words(self) -> dict[str, str]:
        fate = self.poison_outcome.replace("_", "-")
        words = {
            "A poison event": f"{fate} after {counted(self.amplification, 'delivery')}",
            "Survives": _survives(self.longest_outage_ms),
            "Deadline": roughly(self.policy.patience_ms),
        }
        growth = self.policy.assumptions.in_words()["backoff"]
        return words | ({"Assumed": growth} if self.policy.retry else {})


Facts = CallFacts | EventFacts


def facts_of(policy: Policy) -> Facts:
    if isinstance(policy, EventPolicy):
        return EventFacts(policy, *poison(policy))
    slow, quick = (bounds(policy, server) for server in (hang(), quick_failure(policy)))
    attempts, end = typical(policy, quick_failure(policy))
    return CallFacts(
        policy,
        min(slow.fewest_attempts, quick.fewest_attempts),
        max(slow.most_attempts, quick.most_attempts),
        max(slow.longest_ms, quick.longest_ms),
        attempts,
        max(end - _QUICK_MS, 0),
        slow.most_attempts,
    )
