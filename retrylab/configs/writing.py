"""Print a policy back as Java, a service config, gcloud flags or Python."""

import json
import re
import shlex
from dataclasses import dataclass, fields

from ..core.checks import instance, one_of
from ..core.rule import retries_off
from ..core.settings import RetrySettings
from ..events.policy import EventPolicy
from .entry import Policy


@dataclass(frozen=True, repr=False)
class Written:
    text: str
    left_out: list[str]  # what this format cannot express

    def __repr__(self) -> str:
        return "\n".join([self.text, *(f"Not expressed: {gap}" for gap in self.left_out)])


def write_as(policy: Policy, format: str, name: str = "") -> Written:
    """RetrySettings as "java" or "service_config", an EventPolicy as "gcloud"; either as "python".

    `name` is "package.Service/Method", or the subscription's or function's.
    """
    instance("name", name, str)
    if format == "python" and isinstance(policy, RetrySettings | EventPolicy):
        return Written(f"rl.{policy!r}", [])
    if isinstance(policy, EventPolicy):
        one_of("format", format, ("gcloud", "python"))
        return _gcloud(policy, name or "NAME")
    instance("policy", policy, RetrySettings)
    is_java = one_of("format", format, ("java", "service_config", "python")) == "java"
    return (_java if is_java else _service_config)(policy, name)


def _java(settings: RetrySettings, name: str) -> Written:
    method = name.rpartition("/")[2].replace("*", "") or "yourMethod"
    if not re.fullmatch(r"[A-Za-z]\w*", method):
        raise ValueError(f"name ends in {method!r}, which cannot be a Java method.")
    lines, defaults = ["RetrySettings settings = RetrySettings.newBuilder()"], RetrySettings()
    for field in (each.name for each in fields(settings)[:8]):
        setter, value = field.removesuffix("_ms").title().replace("_", ""), getattr(settings, field)
        if value == getattr(defaults, field):
            continue
        is_duration = field.endswith("_ms")
        call = (
            f"{setter}Duration(Duration.ofMillis({value}L))"
            if is_duration
            else f"{setter}({value})"
        )
        lines.append(f"    .set{call}")
    lines += ["    .setJittered(false)"] * (settings.jitter == "none")
    codes = ", ".join(f"StatusCode.Code.{code}" for code in sorted(settings.retryable_codes))
    lines += [
        "    .build();",
        f"stubSettings.{method[0].lower()}{method[1:]}Settings()",
        "    .setRetrySettings(settings)",
        f"    .setRetryableCodes({codes});",
    ]
    other_jitter = settings.jitter not in ("none", "full", "gax")
    return Written("\n".join(lines), [f"{settings.jitter} jitter; Java's is full."] * other_jitter)


def _seconds(ms: int) -> str:
    return f"{ms / 1000:.3f}".rstrip("0").rstrip(".") + "s"


def _service_config(s: RetrySettings, name: str) -> Written:
    parts = zip(("service", "method"), name.split("/", 1), strict=False)
    method: dict[str, object] = {
        "name": [{key: part for key, part in parts if part not in ("", "*")}]
    }
    if s.total_timeout_ms:
        method["timeout"] = _seconds(s.total_timeout_ms)
    gaps = {}
    if not retries_off(s.rule):
        method["retryPolicy"] = {
            "maxAttempts": s.max_attempts or 5,
            "initialBackoff": _seconds(s.initial_retry_delay_ms or 1),
            "maxBackoff": _seconds(s.max_retry_delay_ms or 1),
            "backoffMultiplier": s.retry_delay_multiplier,
            "retryableStatusCodes": sorted(s.retryable_codes),
        }
        gaps = {
            "the RPC timeouts: every attempt gets the total.": s.initial_rpc_timeout_ms
            != s.total_timeout_ms,
            "the count, for generated clients, which ignore maxAttempts.": s.max_attempts > 0,
            "more than 5 attempts, for gRPC, which caps them.": not 0 < s.max_attempts <= 5,
            "no timeout, for Java, which then takes 5 s.": not s.total_timeout_ms,
            "a delay of 0, which gRPC refuses; it is 1 ms here.": not s.initial_retry_delay_ms,
            "the multiplier's second decimal, for Java.": round(s.retry_delay_multiplier, 1)
            != s.retry_delay_multiplier,
            "the kind of jitter, which each client chooses.": s.jitter
            not in ("full", "gax", "grpc"),
        }
    text = json.dumps({"methodConfig": [method]}, indent=2)
    return Written(text, [gap for gap, applies in gaps.items() if applies])


def _gcloud(policy: EventPolicy, name: str) -> Written:
    if name.startswith("-"):
        raise ValueError(f"name is {name!r}, which gcloud would take for a flag.")
    if policy.kind != "subscription":
        command = "gcloud functions deploy"
        flags = [
            "--gen2" if policy.kind == "gen2" else "--no-gen2",
            "--retry" if policy.retry else "--no-retry",
        ]
        flags.append(f"--timeout={_seconds(policy.deadline_ms)}")
        gaps = {
            "the older policy, which only functions first deployed under it have.": policy.legacy
        }
    else:
        command = "gcloud pubsub subscriptions update"
        flags = [f"--ack-deadline={-(-policy.deadline_ms // 1000)}"]
        flags.append(f"--message-retention-duration={_seconds(policy.window_ms)}")
        if policy.min_backoff_ms is None or policy.max_backoff_ms is None:
            flags.append("--clear-retry-policy")
        else:
            flags.append(f"--min-retry-delay={_seconds(policy.min_backoff_ms)}")
            flags.append(f"--max-retry-delay={_seconds(policy.max_backoff_ms)}")
        if limit := policy.max_delivery_attempts:
            flags += ["--dead-letter-topic=TOPIC", f"--max-delivery-attempts={limit}"]
        else:
            flags.append("--clear-dead-letter-policy")
        gaps = {
            "the dead-letter TOPIC, and the service agent's permissions on it.": bool(limit),
            "the lease, which the pull client extends.": policy.extend_lease_ms > 0,
        }
    text = " \\\n  ".join([f"{command} {shlex.quote(name)}", *flags])
    return Written(text, [gap for gap, applies in gaps.items() if applies])
