"""What can be wrong with a client's retry settings."""

import math
from collections.abc import Iterator

from ..core.codes import PERMANENT, Code
from ..core.durations import roughly
from ..core.rule import retries_off
from ..rpc.servers import Answer, hang, reply
from .facts import CallFacts, quick_failure
from .finding import Finding, call_evidence

_TIGHT_MS = 50


def call_findings(facts: CallFacts, quirks: dict[str, str]) -> Iterator[Finding]:
    s, quick = facts.policy, quick_failure(facts.policy)

    def found(
        rule: str, lesson: str, message: str, fix: str, server: Answer = quick, note: bool = False
    ) -> Finding:
        evidence = call_evidence(s, server)
        return Finding(rule, "note" if note else "warning", message, fix, lesson, evidence)

    unbounded = not s.total_timeout_ms and not s.max_attempts
    if "retries-off" in quirks or (unbounded and s.retryable_codes):
        why = quirks.get("retries-off", "It has neither a total timeout nor a maximum of attempts.")
        fix = (
            "List UNAVAILABLE, or remove the policy."
            if "retries-off" in quirks
            else "Set a total timeout."
        )
        yield found("retries-off", "02", f"It looks as if it retries, but never does. {why}", fix)
    if facts.longest_ms == math.inf:
        single = s.max_attempts == 1 or not s.retryable_codes
        needs = "a total timeout" if single else "an initial and a maximum RPC timeout, and a total"
        needs = "a timeout" if "one-timeout" in quirks else needs
        yield found(
            "hang-never-ends", "03", "A hang blocks the caller for ever.", f"Set {needs}.", hang()
        )
    if "refused-by-grpcio" in quirks:
        yield Finding(
            "refused-by-grpcio",
            "warning",
            quirks["refused-by-grpcio"],
            "Write UNAVAILABLE, say.",
            "05",
        )
    for problem, fix, harmless in _without_effect(facts):
        harmless |= "shared-params" in quirks and retries_off(s.rule)
        yield found(
            "no-effect", "03" if "timeout" in problem else "02", problem, fix, note=harmless
        )
    if retries_off(s.rule):
        return

    if facts.hang_attempts == 1 and facts.longest_ms < math.inf:
        if "one-timeout" in quirks:
            why, fix = quirks["one-timeout"], "If that matters, set a shorter RPC timeout in code."
        elif Code.DEADLINE_EXCEEDED in s.retryable_codes:
            why, fix = "The first attempt can use up the total", "Lower the initial RPC timeout."
        else:
            why, fix = "DEADLINE_EXCEEDED is not listed", "List it, if the call is safe to repeat."
        by_choice = "one-timeout" in quirks or Code.DEADLINE_EXCEEDED not in s.retryable_codes
        yield found(
            "hang-not-retried", "03", f"{why}, so a hang is never retried.", fix, hang(), by_choice
        )
    if facts.amplification >= 10 and facts.longest_outage_ms / facts.amplification < _TIGHT_MS:
        message = (
            f"A tight loop: about {facts.amplification:,} attempts, under {_TIGHT_MS} ms apart."
        )
        yield found(
            "tight-loop",
            "06",
            message,
            "Start at 100 ms or more, with a multiplier and a higher cap.",
        )
    if permanent := sorted(s.retryable_codes & PERMANENT):
        message = f"It retries {', '.join(permanent)}, which asking again seldom cures."
        yield found(
            "permanent-error", "01", message, "Remove those codes.", reply(permanent[0], "10ms")
        )
    if s.jitter == "none" and s.initial_retry_delay_ms:
        message = "Jitter is off, so clients that fail together retry together."
        yield found("no-jitter", "06", message, "Leave jitter on.")
    if stated := quirks.get("max-attempts-capped"):
        message = f"maxAttempts is {stated}, and gRPC makes at most 5."
        yield found("max-attempts-capped", "05", message, "Write 5, and lengthen the backoff.")
    if (stated := quirks.get("max-attempts-ignored")) and facts.most_attempts > float(stated):
        message = "Generated Java, Python and Go clients ignore maxAttempts: only time counts."
        fix = "Lengthen the backoff, or set the count in code."
        yield found("max-attempts-ignored", "05", message, fix, note=True)
    if "throttling" in quirks:
        yield Finding("throttling", "note", quirks["throttling"], "", "07")


def _without_effect(facts: CallFacts) -> Iterator[tuple[str, str, bool]]:
    """Settings that can never take effect: what, the fix, and whether that is harmless."""
    s = facts.policy
    total, delay, timeout = s.total_timeout_ms, s.initial_retry_delay_ms, s.initial_rpc_timeout_ms
    if retries_off(s.rule):
        if timeout not in (0, total):
            gets = f"the total of {roughly(total)}" if total else "no deadline"
            problem = f"With retries off, the RPC timeout is ignored: the call gets {gets}."
            yield problem, "Put the limit that you want in the total timeout.", False
        return
    if total and delay >= total:
        problem = (
            f"The first delay, {roughly(delay)}, does not fit in the total of {roughly(total)}."
        )
        yield problem, "Lower the initial delay.", False
    if s.retry_delay_multiplier > 1 and s.delays(2) == [delay, delay]:
        capped = delay == s.max_retry_delay_ms > 0
        why = "it starts at its cap" if capped else "it is cut back to whole milliseconds"
        fix = "Raise the maximum delay." if capped else "Raise the initial delay."
        yield f"The delay never grows from {roughly(delay)}: {why}.", fix, capped
    if s.rpc_timeout_multiplier > 1 and timeout == s.max_rpc_timeout_ms:
        yield "The RPC timeout never grows: it starts at its cap.", "Raise the maximum.", True
    if total and timeout > total:
        yield "The RPC timeout is longer than the total, which cuts it.", "Lower it.", True
    if facts.most_attempts < s.max_attempts < 2**31 - 1:
        problem = f"The total allows {facts.most_attempts:,} attempts, never {s.max_attempts:,}."
        yield problem, "Raise the total, or lower the count.", True
