"""Checks on arguments. Each error names the field, the value and what is allowed."""

import math
from collections.abc import Callable, Collection, Iterable
from inspect import iscoroutinefunction
from itertools import islice
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any, TypeVar, cast

T = TypeVar("T")


def whole_number(field: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{field} must be a whole number, not {brief(value)}.")
    number = int(value)
    if not low <= number <= high:
        raise ValueError(f"{field} is {brief(number)}. It must be from {low:,} to {high:,}.")
    return number


def real_number(field: str, value: object, low: float, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{field} must be a number, not {brief(value)}.")
    # Compared before conversion, because float() overflows on a huge int.
    if value < low or not value <= min(high, 1e308):
        allowed = f"from {low:g} to {high:g}" if high < math.inf else f"finite and at least {low:g}"
        raise ValueError(f"{field} is {brief(value)}. It must be {allowed}.")
    return float(value)


def one_of(field: str, value: object, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{field} is {brief(value)}. It must be one of: {', '.join(choices)}.")


def instance(field: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{field} must be a {kind.__name__}, not {brief(value)}.")
    return value


def listed(field: str, value: object) -> list[Any]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise TypeError(f"{field} must be a list, not {brief(value)}.")
    return list(islice(value, 100_001))  # past every limit, yet never endless


def exception_test(field: str, value: Any) -> Callable[[Exception], Any]:
    """Accept exception classes as `except` does, or a function of the exception."""
    classes = tuple(value) if isinstance(value, tuple | list | set) else (value,)
    if classes and all(isinstance(c, type) and issubclass(c, BaseException) for c in classes):
        return lambda error: isinstance(error, classes)
    # An unawaited answer would count as True for every error.
    if iscoroutinefunction(value) or iscoroutinefunction(type(value).__call__):
        raise TypeError(f"{field} cannot be an async def. Make it a plain function.")
    if callable(value) and not isinstance(value, type):
        return cast(Callable[[Exception], Any], value)
    raise TypeError(
        f"{field} must be exception classes, or a function of the exception, not {brief(value)}."
    )
