"""Java source: RetrySettings builder chains, and the methods that they are attached to."""

import re
from typing import Any

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from ...core.settings import RetrySettings
from ..entry import ConfigError, Entry
from .java_values import Chain, CodesOf, Millis, Name, Unknown
from .java_walk import Walk, line_of, text_of

READ_AS = "Java, as gax-java runs it"
_TIMEOUTS = ("initial_rpc_timeout", "max_rpc_timeout", "total_timeout")
_SETTINGS = {*RetrySettings().arguments(), "logical_timeout", "jittered"} - {
    "retryable_codes",
    "jitter",
}


def read(content: bytes) -> list[Entry]:
    # A chain is often pasted without its semicolon, and a spare one is harmless.
    root = Parser(Language(tree_sitter_java.language())).parse(content + b"\n;").root_node
    if root.has_error:
        fault = _first_fault(root)
        found = f"{fault.type} is missing" if fault.is_missing else f"at {text_of(fault)[:40]!r}"
        raise ConfigError(f"line {line_of(fault)}: this is not valid Java in UTF-8: {found}.")
    walk = Walk()
    walk.value(root)
    service = re.search(rb"\b([A-Z]\w*?)StubSettings\b", content)
    prefix = f"{service[1].decode()}/" if service else ""

    attached = [m for m in walk.methods.values() if m.settings or m.codes is not None]
    candidates = [(prefix + m.name, m.line, m.settings, m.codes) for m in attached]
    loose = [chain for chain in walk.chains if not chain.spent]
    candidates += [
        (c.name or f"settings {n}", c.line, c, None) for n, c in enumerate(loose, start=1)
    ]
    entries = []
    for name, line, chain, codes in sorted(candidates, key=lambda item: item[1]):
        entries.append(entry := Entry([name], f"line {line}"))
        with entry.reading():
            entry.value = _settings(entry, chain, codes)
    return entries


def _first_fault(node: Node) -> Node:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node


def _settled(what: str, value: Any) -> Any:
    if isinstance(value, CodesOf):
        value = Unknown(f"taken from {value.method.name}", value.method.line)
    if isinstance(value, Unknown | Name):
        raise ValueError(
            f"{what} is {value.text} (line {value.line}), which this file does not settle. "
            "Review a copy with the value written in."
        )
    return value


def _settings(entry: Entry, chain: Any, codes: Any) -> RetrySettings:
    if not isinstance(_settled("its RetrySettings", chain), Chain):
        raise ValueError("it keeps the library's RetrySettings, which this file does not hold.")
    arguments: dict[str, Any] = {}
    for setter, value, line in chain.setters:
        words = re.findall("[A-Z][a-z]*", setter.removesuffix("Duration"))
        name = "_".join(words).lower()
        if setter.startswith("set") and name not in _SETTINGS:
            raise ValueError(f"RetrySettings has no {setter} (line {line}).")
        if isinstance(value, Millis):
            value = f"{float(value.ms):f}".rstrip("0").rstrip(".") + "ms"
        if name == "logical_timeout":
            arguments |= dict.fromkeys(_TIMEOUTS, value) | {"rpc_timeout_multiplier": 1}
        else:
            arguments[name or setter] = value
    for name, value in arguments.items():
        _settled(name, value)
    if entry.names[0].endswith("call context"):
        entry.implied.append("that a call context's settings act as a method's own do")
    jitter = "full" if arguments.pop("jittered", True) else "none"
    if codes is None:
        entry.implied.append("the codes UNAVAILABLE and DEADLINE_EXCEEDED, as the file gives none")
    else:
        arguments["retryable_codes"] = _settled("its set of codes", codes)
    return RetrySettings(**arguments, jitter=jitter)
