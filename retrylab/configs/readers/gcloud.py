"""What gcloud prints for a Pub/Sub subscription or a Cloud Function."""

from typing import Any

from ...events.policy import EventPolicy
from ..entry import Entry
from .fields import Fields, plain

READ_AS = "gcloud's description of subscriptions or functions"
SUBSCRIPTION = (
    "ackDeadlineSeconds",
    "messageRetentionDuration",
    "retryPolicy",
    "deadLetterPolicy",
    "pushConfig",
)
_FUNCTION = ("eventTrigger", "httpsTrigger", "serviceConfig", "environment", "timeout")
# Real fields that are spelt so like those above that they would pass for slips.
_LOOKALIKES = ("topicMessageRetentionDuration", "environmentVariables")
_RETRY = {
    "RETRY_POLICY_RETRY": True,
    "RETRY_POLICY_DO_NOT_RETRY": False,
    "RETRY_POLICY_UNSPECIFIED": False,
}


def recognises(data: Any) -> bool:
    keys = set(map(plain, data)) if isinstance(data, dict) else set()
    marks = {plain(key) for key in (*SUBSCRIPTION, *_FUNCTION[:3], "topic", "entryPoint")}
    return "name" in keys and bool(keys & marks)


def read(items: list[Any]) -> list[Entry]:
    entries = []
    for number, item in enumerate(items, start=1):
        entry = Entry([], f"item {number}")
        with entry.reading():
            fields = Fields("it", item, ["name"], others=True)
            entry.place = full_name = str(fields["name"]).strip()
            entry.names.append(full_name.rpartition("/")[2])
            if "/functions/" in full_name or "eventtrigger" in map(plain, item):
                _read_function(entry, Fields("it", item, (*_FUNCTION, *_LOOKALIKES), others=True))
            else:
                read_subscription(
                    entry, Fields("it", item, (*SUBSCRIPTION, *_LOOKALIKES), others=True)
                )
        entries += [entry] if entry.value or entry.problem else []  # HTTP functions have no policy
    return entries


def read_subscription(entry: Entry, fields: Fields) -> None:
    given: dict[str, Any] = {}

    def take(argument: str, source: Fields, key: str, default: str) -> None:
        if key in source:
            given[argument] = source.seconds(key)
        else:
            given[argument] = default
            entry.implied.append(f"{argument} {default}")

    if "ackDeadlineSeconds" in fields:
        given["ack_deadline"] = f"{fields.number('ackDeadlineSeconds')}s"
    else:
        entry.implied.append("ack_deadline 10s")
    take("retention", fields, "messageRetentionDuration", "7d")
    if "retryPolicy" in fields:  # even an empty one means backoff
        backoff = Fields("retryPolicy", fields["retryPolicy"], ("minimumBackoff", "maximumBackoff"))
        take("min_backoff", backoff, "minimumBackoff", "10s")
        take("max_backoff", backoff, "maximumBackoff", "600s")
    letters = fields.get("deadLetterPolicy") or {}
    letters = Fields("deadLetterPolicy", letters, ("deadLetterTopic", "maxDeliveryAttempts"))
    if letters.get("deadLetterTopic"):
        stated = "maxDeliveryAttempts" in letters
        given["max_delivery_attempts"] = letters.number("maxDeliveryAttempts") if stated else 5
        entry.implied += [] if stated else ["max_delivery_attempts 5"]
    elif "maxDeliveryAttempts" in letters:
        raise ValueError("deadLetterPolicy has a limit but no deadLetterTopic.")
    push = Fields("pushConfig", fields.get("pushConfig") or {}, ["pushEndpoint"], others=True)
    entry.value = EventPolicy.subscription(**given, push=bool(push.get("pushEndpoint")))


def _read_function(entry: Entry, fields: Fields) -> None:
    if "eventTrigger" not in fields:
        return
    trigger = Fields(
        "eventTrigger", fields["eventTrigger"], ("failurePolicy", "retryPolicy"), others=True
    )
    if "retryPolicy" in trigger:
        retry = _RETRY.get(str(trigger["retryPolicy"]).strip().upper())
        if retry is None:
            raise ValueError(f"retryPolicy must be one of {', '.join(_RETRY)}.")
    else:  # "failurePolicy: {}" is off, and "failurePolicy: {retry: {}}" is on
        switch = Fields("failurePolicy", trigger.get("failurePolicy") or {}, ["retry"]).get("retry")
        if switch not in (None, {}):
            raise ValueError("failurePolicy's retry is written as {} or left out.")
        retry = switch is not None

    # gcloud can describe a first-generation function in the second's shape.
    generation = str(fields.get("environment") or "GEN_1" * ("serviceConfig" not in fields)).upper()
    if generation not in ("GEN_1", "GEN_2"):
        raise ValueError("environment must be GEN_1 or GEN_2, as the retry window depends on it.")
    service = Fields(
        "serviceConfig", fields.get("serviceConfig") or {}, ["timeoutSeconds"], others=True
    )
    timeout = "60s"
    if "timeoutSeconds" in service:
        timeout = f"{service.number('timeoutSeconds')}s"
    elif "timeout" in fields:
        timeout = fields.seconds("timeout")
    else:
        entry.implied.append("timeout 60s")
    if retry:
        entry.implied += [
            f"a window of {'7 d' if generation == 'GEN_1' else '24 h'}",
            "backoff 10s to 600s",
        ]
    make = EventPolicy.gen1 if generation == "GEN_1" else EventPolicy.gen2
    entry.value = make(retry=retry, timeout=timeout)
