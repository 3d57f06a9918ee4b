"""Terraform's google_pubsub_subscription resources."""

import re
from typing import Any

import hcl2
from lark.exceptions import LarkError

from ..entry import ConfigError, Entry
from .fields import Fields, plain
from .gcloud import SUBSCRIPTION, read_subscription

_BLOCKS = ("retrypolicy", "deadletterpolicy", "pushconfig")
_REFERENCES = ("dead_letter_topic", "push_endpoint")  # it matters that they are set, not to what
_OPTIONS = hcl2.SerializationOptions(
    with_comments=False, with_meta=True, explicit_blocks=False, strip_string_quotes=True
)


def read(content: bytes) -> tuple[str, list[Entry]]:
    """What it was read as, with whatever else may hold retry settings; and the entries."""
    try:
        document = hcl2.loads(content.decode("utf-8-sig") + "\n", serialization_options=_OPTIONS)
    except (LarkError, RuntimeError) as error:
        place = f"line {error.line}: " if hasattr(error, "line") else ""
        raise ConfigError(
            f"{place}this is not valid Terraform: {str(error).splitlines()[0]}"
        ) from None
    known = {f"local.{k}": v for block in document.get("locals", []) for k, v in block.items()}
    for variable in document.get("variable", []):
        known |= {
            f"var.{name}": body["default"]
            for name, body in variable.items()
            if _has(body, "default")
        }

    entries = []
    for resource in document.get("resource", []):
        for label, body in resource.get("google_pubsub_subscription", {}).items():
            if not _has(body, "__start_line__"):
                raise ConfigError("a google_pubsub_subscription has no label.")
            name = str(body.get("name", "${"))
            entry = Entry([label if "${" in name else name], f"line {body['__start_line__']}")
            entries.append(entry)
            with entry.reading():
                read_subscription(entry, _settle(entry, body, known))
    others = [f"module {name}" for module in document.get("module", []) for name in module]
    kinds = (kind for resource in document.get("resource", []) for kind in resource)
    others += [
        kind for kind in dict.fromkeys(kinds) if re.search("functions2?_function$|eventarc", kind)
    ]
    left_out = f" (not reviewed: {', '.join(others)})" if others else ""
    return f"Terraform subscriptions{left_out}", entries


def _has(body: Any, key: str) -> bool:
    return isinstance(body, dict) and key in body


def _settle(entry: Entry, body: dict[str, Any], known: dict[str, Any]) -> Fields:
    """The fields that affect retries, in gcloud's shape, with references followed."""

    def value_of(key: str, value: Any) -> Any:
        for _ in range(20):  # references can form a ring
            match = re.search(r"\$\{\s*([\w.-]+)\s*\}", value) if isinstance(value, str) else None
            if not match or match[1] not in known:
                break
            found = known[match[1]]
            value = found if match[0] == value else value.replace(match[0], str(found), 1)
            if match[1].startswith("var."):
                entry.implied.append(f"{key} {value}, from the default of {match[1]}")
        if isinstance(value, str) and "${" in value and key not in _REFERENCES:
            expression = re.sub(r"^\$\{(.*)\}$", r"\1", value)
            raise ValueError(f"{key} is {expression}, which this file does not settle.")
        return value

    Fields("it", body, SUBSCRIPTION, others=True)  # for its check on spelling
    for block in body.get("dynamic", []):
        for name in filter(lambda name: plain(name) in _BLOCKS, block):
            raise ValueError(f"{name} is a dynamic block, which this file does not settle.")
    settled = {}
    for key, value in body.items():
        if plain(key) in _BLOCKS:
            if not (isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict)):
                raise ValueError(f"{key} must be one block: {key} {{ ... }}.")
            wanted = (
                k for k in value[0] if k[:2] != "__" and (key != "push_config" or k in _REFERENCES)
            )
            settled[key] = {k: value_of(k, value[0][k]) for k in wanted}
        elif plain(key) in map(plain, SUBSCRIPTION):
            settled[key] = value_of(key, value)
    return Fields("it", settled, SUBSCRIPTION)
