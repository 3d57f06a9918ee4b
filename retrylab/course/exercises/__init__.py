"""The judges of the exercises, grouped by lesson.

A judge takes the learner's answer. It returns what they have shown, or raises NotYet with a hint.
Judges use the public names, which load on first use, so a check loads only the engines it needs.
"""

import inspect
from collections.abc import Iterable
from functools import partial
from itertools import islice
from reprlib import repr as brief
from typing import Any

import retrylab as rl

from ...core.checks import instance

BLANK = "Replace the ... with your answer, then run the cell again."


class NotYet(Exception):
    """The answer is missing or wrong. The message is the hint."""


def require(condition: object, hint: str) -> None:
    if not condition:
        raise NotYet(hint)


def as_settings(answer: object) -> rl.RetrySettings:
    return instance("The answer", answer, rl.RetrySettings)


def only_changes(answer: object, original: rl.RetrySettings, *free: str) -> rl.RetrySettings:
    """The answer as settings, provided that it changes nothing but the `free` arguments."""
    mine, theirs = as_settings(answer).arguments(), original.arguments()
    for name in mine.keys() - free:
        require(mine[name] == theirs[name], f"Change only {' or '.join(free)}.")
    return as_settings(answer)


def given(service: object, answer: Any, parameters: str) -> Any:
    """The learner's function of two arguments, with the first filled in."""
    takes_two = callable(answer) and len(inspect.signature(answer).parameters) == 2
    require(takes_two, f"Pass a function of {parameters}.")
    return partial(answer, service)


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
