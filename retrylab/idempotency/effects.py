"""Mark a function of your own as something that the outside world sees."""

from collections.abc import Callable, Generator
from functools import partial
from typing import Any, overload

from ..core.running import Step, note_effect
from ..events.received import Call, F, wrap

_ATOMS = (str, int, float, bytes, type(None))


@overload
def effect(function: F, *, counts: bool = True) -> F: ...
@overload
def effect(*, counts: bool) -> Callable[[F], F]: ...
def effect(function: Any = None, *, counts: bool = True) -> Any:
    """Let `verify` crash and interleave around this function, and count its calls.

    Use `counts=False` for reads and bookkeeping, which may happen any number of times.
    Outside `verify` and `deliver` the function behaves as before.
    """
    if function is None:
        return partial(effect, counts=counts)
    name = getattr(function, "__name__", "effect")

    def around(call: Call) -> Generator[None, Any, Any]:
        with Step("your code", f"{name}()"):
            details = [*map(comparable, call.args), *map(comparable, call.kwargs.values())]
            result = yield
            if counts:
                note_effect(f"{name}()", *details)
            return result

    return wrap(function, around)


def comparable(value: object) -> object:
    """Arguments tell one effect from another, but only plain data can be compared across runs."""
    if isinstance(value, dict):
        return tuple((comparable(key), comparable(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(comparable, value))
    return value if isinstance(value, _ATOMS) else type(value).__name__
