"""The judges of the exercises, one module for each lesson.

A judge takes the learner's answer. It returns what they have shown, or raises NotYet with a hint.
"""

from collections.abc import Iterable
from itertools import islice
from reprlib import repr as brief
from typing import Any

from ...core.checks import instance
from ...core.settings import RetrySettings

BLANK = "Replace the ... with your answer, then run the cell again."


class NotYet(Exception):
    """The answer is missing or wrong. The message is the hint."""


def require(condition: object, hint: str) -> None:
    if not condition:
        raise NotYet(hint)


def as_settings(answer: object) -> RetrySettings:
    return instance("The answer", answer, RetrySettings)


def only_changes(answer: object, original: RetrySettings, *free: str) -> RetrySettings:
    """The answer as settings, provided that it changes nothing but the `free` arguments."""
    mine, theirs = as_settings(answer).arguments(), original.arguments()
    for name in mine.keys() - free:
        require(mine[name] == theirs[name], f"Change only {' or '.join(free)}.")
    return as_settings(answer)


def call(function: Any, *arguments: object) -> Any:
    """Run the learner's function, and turn whatever goes wrong into a hint."""
    require(callable(function), "Pass the function itself, with no brackets after its name.")
    try:
        result = function(*arguments)
    except Exception as error:
        raise NotYet(f"{shown(function, *arguments)} raised {error!r}.") from error
    require(result is not ..., BLANK)
    require(result is not None, f"{shown(function, *arguments)} returned nothing. Add a return.")
    return result


def expect(function: Any, arguments: tuple[object, ...], right: object, hint: str) -> None:
    result = call(function, *arguments)
    if isinstance(result, Iterable) and not isinstance(result, str):
        result = list(islice(result, 10_000))  # a tuple, an array or a generator will do
    wrong = f"{shown(function, *arguments)} gave {brief(result)}, but should give {brief(right)}."
    require(result == right, f"{wrong} {hint}")


def shown(function: Any, *arguments: object) -> str:
    return f"{getattr(function, '__name__', 'answer')}({', '.join(map(brief, arguments))})"
