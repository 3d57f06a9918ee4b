"""The few kinds of Java value that retry settings are made of."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from ...core.codes import Code

_UNIT_MS: dict[str, Fraction | int] = {
    "NANOS": Fraction(1, 10**6),
    "MICROS": Fraction(1, 1000),
    "MILLIS": 1,
    "SECONDS": 1000,
    "MINUTES": 60_000,
    "HOURS": 3_600_000,
    "DAYS": 86_400_000,
}
_SET_MAKERS = {"of", "copyOf", "asList", "newArrayList", "newHashSet", "singleton", "emptySet"}


class Unknown(NamedTuple):
    """An expression that the file does not settle."""

    text: str
    line: int


class Name(NamedTuple):
    """The last part of a name that is no variable here: a class, or one of its constants."""

    text: str
    line: int


class Millis(NamedTuple):
    ms: Fraction


@dataclass(eq=False)
class Chain:
    """A RetrySettings builder, or what it built. Later setters replace earlier ones."""

    line: int
    setters: list[tuple[str, Any, int]] = field(default_factory=list)  # name, argument, line
    name: str = ""
    spent: bool = False  # it went into something else, and is no entry of its own
    branch: object = None  # the `if`, loop or lambda in which it was made


@dataclass(eq=False)
class Method:
    """The call settings of one RPC method."""

    name: str
    line: int
    settings: Any = None
    codes: Any = None
    branch: object = None


class CodesOf(NamedTuple):
    method: Method


def constant(name: Name) -> Any:
    if name.text in Code.__members__:
        return Code[name.text]
    return Millis(Fraction(0)) if name.text == "ZERO" else name


def library_call(receiver: Any, method: str, arguments: list[Any]) -> Any:
    """The value of a call to Duration or to a collection's factory, or None if it is neither."""
    match receiver, method, arguments:
        case Name("Duration"), "of", [int(count), Name(unit)] if unit in _UNIT_MS:
            return Millis(Fraction(count * _UNIT_MS[unit]))
        case Name("Duration"), "ofSeconds", [int(seconds), int(nanos)]:
            return Millis(1000 * seconds + Fraction(nanos, 10**6))
        case Name("Duration"), "parse", [str(text)]:
            return _iso_duration(text)
        case Name("Duration"), _, [int(count)] if method[2:].upper() in _UNIT_MS:
            return Millis(Fraction(count * _UNIT_MS[method[2:].upper()]))
        case Millis(ms), "multipliedBy", [int(factor)]:
            return Millis(ms * factor)
        case Millis(ms), "plus", [Millis(more)]:
            return Millis(ms + more)
        case Millis(ms), _, [int(count)] if method.removeprefix("plus").upper() in _UNIT_MS:
            return Millis(ms + count * _UNIT_MS[method.removeprefix("plus").upper()])
        case Name(unit), "toMillis", [int(count)] if unit in _UNIT_MS:
            return int(count * _UNIT_MS[unit])
        case Name("EnumSet"), "noneOf", _:
            return frozenset()
        case Name("ImmutableMap"), "builder", []:
            return {}
        case Name(), _, _ if method in _SET_MAKERS:
            return code_set(arguments)
    return None


def code_set(arguments: list[Any]) -> frozenset[Code] | None:
    sets = [frozenset([a]) if isinstance(a, Code) else a for a in arguments]
    return frozenset().union(*sets) if all(isinstance(s, frozenset) for s in sets) else None


def _iso_duration(text: str) -> Millis | None:
    match = re.fullmatch(r"P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+\.?\d*)S)?)?", text.upper())
    if not match or not any(match.groups()):
        return None
    parts = zip(match.groups(), ("DAYS", "HOURS", "MINUTES", "SECONDS"), strict=True)
    return Millis(Fraction(sum(Fraction(part or 0) * _UNIT_MS[unit] for part, unit in parts)))
