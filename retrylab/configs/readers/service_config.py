"""gRPC service configs, as Google's Java generator reads them or as gRPC's own retry does."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from ...core.durations import to_ms
from ...core.settings import RetrySettings
from ..entry import Entry
from .fields import Fields

READ_AS = {
    "java": "a gRPC service config, as Google's Java generator reads it",
    "grpc": "a gRPC service config, as gRPC's built-in retry reads it",
}
_METHOD = ("name", "timeout", "retryPolicy", "hedgingPolicy", "waitForReady")
_SIZES = ("maxRequestMessageBytes", "maxResponseMessageBytes")
_POLICY = (
    "maxAttempts",
    "initialBackoff",
    "maxBackoff",
    "backoffMultiplier",
    "retryableStatusCodes",
)
_GRPC_CAP = 5


def read(data: Any, client: str) -> list[Entry]:
    top = Fields("the config", data, ("methodConfig", "retryThrottling"), others=True)
    entries: list[Entry] = []
    owners: dict[str, Entry] = {}
    for index, item in enumerate(top.items("methodConfig")):
        entry = Entry([], f"methodConfig[{index}]")
        entries.append(entry)
        with entry.reading():
            # The names come first, so that a fault in another field can be reported under them.
            names = [_name(n) for n in Fields("it", item, ["name"], others=True).items("name")]
            repeated = len(set(names)) < len(names) or owners.keys() & set(names)
            for name in dict.fromkeys(names):
                if name in owners:
                    owners[name].names.remove(name)  # for Java, the last one wins
                owners[name] = entry
                entry.names.append(name)
            if repeated and client == "grpc":
                raise ValueError("a method is named twice, so grpcio refuses the whole config.")
            _read_method(entry, Fields("it", item, (*_METHOD, *_SIZES)), client)
            if "retryThrottling" in top:
                entry.quirks["throttling"] = (
                    "The Java generator ignores retryThrottling."
                    if client == "java"
                    else "retryThrottling can cut the attempts below these figures."
                )
    return [entry for entry in entries if entry.names or entry.problem]


def _name(data: Any) -> str:
    name = Fields("a name", data, ("service", "method"))
    return "/".join(str(name.get(part) or "").strip() or "*" for part in ("service", "method"))


def _read_method(entry: Entry, method: Fields, client: str) -> None:
    if "hedgingPolicy" in method:
        raise ValueError("hedgingPolicy sends attempts in parallel, which retrylab does not model.")
    timeout: Any = method.seconds("timeout") if "timeout" in method else 0
    if "retryPolicy" not in method:
        entry.value = RetrySettings(logical_timeout=timeout, retryable_codes=[])
        return
    policy = Fields("retryPolicy", method["retryPolicy"], _POLICY)
    first, cap = policy.seconds("initialBackoff"), policy.seconds("maxBackoff")
    multiplier, codes = policy.number("backoffMultiplier"), policy.items("retryableStatusCodes")
    count = policy.number("maxAttempts") if "maxAttempts" in policy else 0
    own: dict[str, Any] = {}
    if client == "java":
        if "timeout" not in method:
            timeout = "5s"
            entry.implied.append("a timeout of 5 s")
        if not codes:
            entry.quirks["retries-off"] = "Its retryPolicy lists no status codes."
        if count:
            entry.quirks["max-attempts-ignored"] = str(count)
        exact = multiplier
        multiplier = float(Decimal(str(exact)).quantize(Decimal("0.1"), ROUND_HALF_UP))
        if multiplier != exact:
            entry.implied.append(
                f"a multiplier of {multiplier}, as the generator keeps one decimal"
            )
    else:
        if count < 2 or not codes or not to_ms("initialBackoff", first):
            raise ValueError(
                "grpcio refuses the whole config unless a retryPolicy has a maxAttempts of 2 or "
                "more, a backoff above 0 and at least one status code."
            )
        if count > _GRPC_CAP:
            entry.quirks["max-attempts-capped"] = str(count)
        if any(code != str(code).strip().upper() for code in codes):
            entry.quirks["refused-by-grpcio"] = (
                "grpcio accepts status codes only as upper-case names."
            )
        first = min(first, cap, key=lambda delay: to_ms("a backoff", delay))
        own = {"max_attempts": min(count, _GRPC_CAP), "jitter": "grpc"}
    entry.quirks["one-timeout"] = "A service config has one timeout, for the call and each attempt"
    entry.value = RetrySettings(
        logical_timeout=timeout,
        initial_retry_delay=first,
        retry_delay_multiplier=multiplier,
        max_retry_delay=cap,
        retryable_codes=codes,
        **own,
    )
