"""From a path or pasted text to named policies."""

import os
import re
from collections import Counter
from pathlib import Path
from reprlib import repr as brief
from typing import Any

from ..core.checks import one_of
from .entry import Config, ConfigError, Entry, Policy
from .readers import client_config, gcloud, service_config
from .readers.documents import parse_json, parse_yaml
from .readers.fields import plain

Source = str | bytes | os.PathLike[str]
MOST_BYTES = 2_000_000
_FORMATS = {".java": "java", ".tf": "terraform", ".json": "json", ".yaml": "yaml", ".yml": "yaml"}


def load(source: Source, *, client: str = "java") -> dict[str, Policy]:
    """The retry settings and event policies in a file, or in pasted text, by name.

    It reads Java, gRPC service configs, `*_client_config.json`, gcloud's descriptions of
    subscriptions and functions, and Terraform subscriptions. `client` says whose reading of a
    service config to follow: "java" or "grpc". A value that cannot be settled raises ConfigError.
    """
    config = read(source, client)
    for entry in config.entries:
        if entry.problem:
            raise ConfigError(f"{config.label}, {entry.problem}")
    return {name: entry.value for entry in config.entries for name in entry.names if entry.value}


def read(source: Source, client: str) -> Config:
    one_of("client", client, service_config.READ_AS)
    label, content, kind = _content(source)
    try:
        if len(content) > MOST_BYTES:
            raise ConfigError(f"it is over the limit of {MOST_BYTES:,} bytes.")
        read_as, entries = _entries(content, kind or _format_of(content), client)
    except RecursionError:
        raise ConfigError(f"{label}: it is nested too deeply.") from None
    except UnicodeError:
        raise ConfigError(f"{label}: its text cannot be decoded. Save it as UTF-8.") from None
    except (ValueError, TypeError) as error:
        raise ConfigError(f"{label}: {error}") from None

    # Two projects or methods can use one short name. Neither may hide the other.
    counts = Counter(name for entry in entries for name in entry.names)
    for number, entry in enumerate(entries, start=1):
        entry.names = [name if counts[name] == 1 else f"{name} #{number}" for name in entry.names]
    return Config(label, read_as, entries)


def _content(source: Source) -> tuple[str, bytes, str | None]:
    if isinstance(source, bytes):
        return "the file", source, None
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"source must be a path or text, not {brief(source)}.")
    if isinstance(source, str) and not _is_a_path(source):
        return "the text", source.encode(), None
    path = Path(source).expanduser()
    with path.open("rb") as file:
        return str(source), file.read(MOST_BYTES + 1), _FORMATS.get(path.suffix.lower())


def _is_a_path(text: str) -> bool:
    exists = os.path.exists(text)  # noqa: PTH110 - Path.exists raises on long text
    return exists or bool(text.strip() and not re.search(r"[\n{(\[=]|: ", text))


def _format_of(content: bytes) -> str:
    sketch = content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # in any encoding
    if re.search(rb'^[ \t]*(resource|variable|provider|module)[ \t]+"', sketch, re.MULTILINE):
        return "terraform"
    if re.search(rb"\bRetrySettings\s*\.|\.setRetry|StubSettings\b.*[;{]", sketch):
        return "java"
    return "json" if sketch[:1] in (b"{", b"[") else "yaml"


def _entries(content: bytes, kind: str, client: str) -> tuple[str, list[Entry]]:
    if not content.strip():
        raise ConfigError("it is empty.")
    # These two parsers are slow to import, so only the files that need them pay for it.
    if kind == "java":
        from .readers import java

        return java.READ_AS, java.read(content)
    if kind == "terraform":
        from .readers import terraform

        return terraform.read(content)
    documents = (parse_json if kind == "json" else parse_yaml)(content)
    if not documents:  # comments, or the mark that PowerShell writes when a command prints nothing
        raise ConfigError("it is empty.")
    items: list[Any] = [
        i for each in documents for i in (each if isinstance(each, list) else [each])
    ]
    keys = set(map(plain, items[0])) if len(items) == 1 and isinstance(items[0], dict) else {""}
    if "interfaces" in keys:
        return client_config.READ_AS, client_config.read(items[0])
    if not items or any(map(gcloud.recognises, items)):
        return gcloud.READ_AS, gcloud.read(items)
    if not keys or any(
        key.startswith(("method", "retrythr", "loadbal", "healthch")) for key in keys
    ):
        return service_config.READ_AS[client], service_config.read(items[0], client)
    raise ConfigError(
        "it is not a format that retrylab knows: Java, a service or client config, Terraform, or "
        "gcloud's description of a subscription or function."
    )
