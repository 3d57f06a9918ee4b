"""Turns of phrase that messages and summaries share."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches


def counted(count: int, noun: str) -> str:
    """1 delivery, 1,013 deliveries."""
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def from_to(fewest: float, most: float) -> str:
    low, high = (f"{count:,}" if count < math.inf else "endless" for count in (fewest, most))
    return low if low == high else f"{low} to {high}"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append, or nothing if no known name is close."""
    return "".join(f" Did you mean {close}?" for close in get_close_matches(name, list(known), n=1))


def two_columns(rows: Mapping[str, object]) -> str:
    """Labels, with their texts lined up beside them. A row with no text is left out."""
    width = max(map(len, rows)) + 2
    return "\n".join(
        f"{label:<{width}}{text}".replace("\n", "\n" + " " * width)
        for label, text in rows.items()
        if text
    )
