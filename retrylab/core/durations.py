"""Durations come in as text with a unit, or as a timedelta, and become whole milliseconds."""

import math
import re
from datetime import timedelta
from fractions import Fraction
from numbers import Real
from reprlib import repr as brief
from typing import Literal

Duration = str | timedelta | Literal[0]

UNIT_MS = {"d": 86_400_000, "h": 3_600_000, "min": 60_000, "s": 1000, "ms": 1}
LONGEST_MS = 36_500 * UNIT_MS["d"]  # keeps every sum of waits inside 64 bits
_TEXT = re.compile(r"([+-]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30}))\s*(ms|s|min|h|d)?", re.I)


def to_ms(field: str, value: object, low: int = 0, high: int = LONGEST_MS) -> int:
    """Read the duration given for `field`, which must lie between `low` and `high` ms."""
    ms = _exact_ms(field, value)
    if ms < 0:
        problem = "It cannot be negative"
    elif ms > high:
        problem = f"It can be at most {as_text(high)}"
    elif ms < low:
        problem = f"It must be at least {as_text(low)}"
    elif ms.denominator != 1:
        problem = "It must be a whole number of milliseconds"
    else:
        return int(ms)
    raise ValueError(f"{field} is {value!r}. {problem}.")


def _exact_ms(field: str, value: object) -> Fraction | int:
    if isinstance(value, timedelta):
        return Fraction(value // timedelta(microseconds=1), 1000)
    if isinstance(value, bool) or not isinstance(value, str | Real):
        raise TypeError(f'{field} must be text like "200ms" or a timedelta, not {brief(value)}.')
    match = _TEXT.fullmatch(str(value).strip())
    if not match:
        raise ValueError(
            f"{field} is {brief(value)}. Write one number and one unit (ms, s, min, h or d), "
            'with no comma: "1500ms" or "1.5s".'
        )
    number, unit = match.groups()
    amount = Fraction(number) if "." in number else int(number)  # a Fraction is slow
    if not unit and amount != 0:
        raise ValueError(f'{field} is {number}, with no unit. Write "{number}ms" or "{number}s".')
    return amount * UNIT_MS[(unit or "ms").lower()]


def as_text(ms: int) -> str:
    """Write a duration so that `to_ms` reads it back: 1500ms, 5s, 10min."""
    unit = next(unit for unit, size in UNIT_MS.items() if ms % size == 0) if ms else "ms"
    return f"{ms // UNIT_MS[unit]}{unit}"


def in_ms(ms: float) -> str:
    """For sentences, exact: 4,700 ms."""
    return "for ever" if ms == math.inf else f"{ms:,.0f} ms"


def roughly(ms: float) -> str:
    """For labels, in a unit that keeps the number short: 200 ms, 1.5 s, 10 min, 7 d."""
    if ms == math.inf:
        return "for ever"
    unit = next(
        (u for u, size in UNIT_MS.items() if ms >= size * (1 if u in ("s", "h") else 2)), "ms"
    )
    return f"{round(ms / UNIT_MS[unit], 2):,g} {unit}"
