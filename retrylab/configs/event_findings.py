"""What can be wrong with a function's or a subscription's retry policy."""

from collections.abc import Iterator
from dataclasses import replace

from ..core.durations import roughly
from .facts import EventFacts
from .finding import Finding, event_evidence

_LONGEST_DEADLINE, _A_BLIP = 600_000, 60_000


def event_findings(facts: EventFacts, handler_ms: int | None) -> Iterator[Finding]:
    policy, cost = facts.policy, f"{facts.amplification:,} deliveries"
    is_subscription = policy.kind == "subscription"

    def found(rule: str, lesson: str, message: str, fix: str, severity: str = "warning") -> Finding:
        return Finding(rule, severity, message, fix, lesson, event_evidence(policy))

    if not policy.retry:
        message = "Retry is off. One failure loses the event, and the log may still say 200."
        yield found(
            "events-lost", "08", message, "Make the handler idempotent, and deploy with --retry."
        )
    elif not is_subscription:
        message = f"A trigger has no dead-letter topic: a poison event costs {cost}, and is lost."
        fix = "Guard the handler with an age limit, or use a subscription of your own."
        yield found("poison-cost", "09", message, fix, "warning" if policy.legacy else "note")
    if is_subscription and not policy.max_backoff_ms:
        fix = "Set --min-retry-delay=10s --max-retry-delay=600s."
        yield found(
            "immediate-redelivery",
            "10",
            "With no backoff, a failed message comes straight back.",
            fix,
        )
    if is_subscription and not policy.dead_letters_after:
        answers = " A 4xx answer is retried too." * policy.push
        message = f"With no dead-letter topic, a poison message costs {cost} and is lost.{answers}"
        yield found(
            "no-dead-letter", "10", message, "Set --dead-letter-topic and --max-delivery-attempts."
        )
    elif is_subscription:
        if facts.poison_outcome == "expired":
            message = f"Messages expire after {cost}, before the dead-letter limit is reached."
            yield found(
                "expires-first", "10", message, "Lengthen the retention, or lower the limit."
            )
        elif facts.longest_outage_ms < _A_BLIP:
            message = f"An outage of {roughly(facts.longest_outage_ms)} dead-letters good messages."
            yield found("dead-letters-early", "10", message, "Raise the limit, or the backoff.")
        message = (
            "Dead-lettering needs permissions and a subscription that this file does not show."
        )
        fix = "Let Pub/Sub's service agent publish and acknowledge, and subscribe to the topic."
        unpermitted = event_evidence(policy.replace(dead_letter_permitted=False))
        unpermitted = replace(unpermitted, text=f"Without the permissions: {unpermitted.text}")
        yield Finding("dead-letter-setup", "note", message, fix, "10", unpermitted)

    if handler_ms and handler_ms > policy.patience_ms:
        took, waits = roughly(handler_ms), roughly(policy.patience_ms)
        message = (
            f"The handler takes {took} and the deadline is {waits}, so successes count as failures."
        )
        fix = f"Raise the {'ack deadline' if is_subscription else 'timeout'} above {took}."
        if handler_ms > _LONGEST_DEADLINE:
            fix = "No deadline is long enough. Hand the job to another service, or deduplicate."
        fix += "" if policy.push else " A pull client can also keep extending the lease."
        yield Finding(
            "slow-handler", "warning", message, fix, "10", event_evidence(policy, handler_ms)
        )
