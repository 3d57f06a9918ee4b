"""`@retry`: the rule around a real function."""

import functools
import inspect
import time
from collections.abc import Callable
from contextvars import ContextVar
from reprlib import repr as brief
from time import monotonic
from types import CoroutineType
from typing import Any, NamedTuple, TypeVar, cast

from ..core.running import RUNNING
from ..core.settings import RetrySettings
from .real_call import RECORDED, Policy, RealCall

F = TypeVar("F", bound=Callable[..., Any])
_CURRENT: ContextVar[RealCall | None] = ContextVar("retrylab_attempt", default=None)


class CurrentAttempt(NamedTuple):
    number: int  # from 1
    timeout: float | None  # in seconds, already clamped to the time left; None is no limit


def current_attempt() -> CurrentAttempt:
    """The innermost `@retry` attempt that is under way in this thread or task."""
    current = _CURRENT.get()
    if current is None:
        raise RuntimeError("current_attempt() works only inside a function under @rl.retry.")
    return CurrentAttempt(current.rung.plan.number, current.timeout_ms / 1000 or None)


def retry(settings: RetrySettings, *, on: Any) -> Callable[[F], F]:
    """Retry a `def` or an `async def`. On giving up, the last error is raised, with a note of why.

    `on` says which errors to retry: exception classes, a function of the error that returns True or
    False, or one that returns its status code for `retryable_codes` to judge, as `rl.status_of`
    does.

    An async attempt is cancelled at its timeout. Synchronous code cannot be interrupted, so pass
    `rl.current_attempt().timeout` on to whatever may block.
    """
    policy = Policy(settings, on)

    def decorate(function: Any) -> Any:
        if isinstance(function, staticmethod | classmethod):
            return type(function)(decorate(function.__func__))
        if not callable(function) or isinstance(function, type):
            raise TypeError(f"@retry goes on a function, not on {brief(function)}.")
        layers = function, inspect.unwrap(function), type(function).__call__
        if any(inspect.isgeneratorfunction(f) or inspect.isasyncgenfunction(f) for f in layers):
            raise TypeError(
                "@retry cannot go on a generator: its body runs after the call has returned. "
                "Retry the function that fetches each page, or one that returns a list."
            )
        # Not its repr, which for a partial would put arguments into the log.
        name = getattr(function, "__qualname__", type(function).__name__)
        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        around = _around_async if is_async else _around
        return functools.wraps(function)(around(function, policy, name))

    return cast(Callable[[F], F], decorate)


def _around(function: Callable[..., Any], policy: Policy, name: str) -> Callable[..., Any]:
    first = RealCall(policy, name, None, 0)  # only ever read
    enter, leave, running, recorded = _CURRENT.set, _CURRENT.reset, RUNNING.get, RECORDED.get

    def retrying(*args: Any, **kwargs: Any) -> Any:
        # A first attempt that succeeds builds nothing: its plan is the same every time.
        process, call = running(), first
        started = monotonic() if process is None else process.now_ms
        while True:
            token = enter(call)
            try:
                result = function(*args, **kwargs)
                break
            except Exception as error:
                if call is first:
                    call = RealCall(policy, name, process, started)
                wait = call.wait_after(error)
                if wait:
                    time.sleep(wait / 1000)
                if wait is None or not call.begin_retry(error):
                    raise
            finally:
                leave(token)
        if type(result) is CoroutineType:
            result.close()
            raise TypeError(f"{name} returns a coroutine. Put @retry on an async def.")
        if recorded() is not None:
            (RealCall(policy, name, process, started) if call is first else call).succeeded()
        return result

    return retrying


def _around_async(function: Callable[..., Any], policy: Policy, name: str) -> Callable[..., Any]:
    import asyncio  # here, so that synchronous programs do not pay for it

    from .time_limit import TimeLimit, is_being_cancelled

    first = RealCall(policy, name, None, 0)
    enter, leave, running, recorded = _CURRENT.set, _CURRENT.reset, RUNNING.get, RECORDED.get
    timed = first.timeout_ms > 0

    async def retrying(*args: Any, **kwargs: Any) -> Any:
        process, call, limit = running(), first, None
        if process is not None and not hasattr(asyncio.get_running_loop(), "is_virtual"):
            raise RuntimeError("This loop keeps real time. Use clock.run(coroutine), not await.")
        started = monotonic() if process is None else process.now_ms
        while True:
            token = enter(call)
            try:
                if not timed:
                    result = await function(*args, **kwargs)
                    break
                with (limit := TimeLimit(call.timeout_ms)):
                    result = await function(*args, **kwargs)
                break
            except Exception as error:
                if error.__context__ is not None and is_being_cancelled(error):
                    raise
                if call is first:
                    call = RealCall(policy, name, process, started)
                wait = call.wait_after(error, limit is not None and limit.expired)
                if wait is not None:
                    await asyncio.sleep(wait / 1000)
                if wait is None or not call.begin_retry(error):
                    raise
            finally:
                leave(token)
        if recorded() is not None:
            (RealCall(policy, name, process, started) if call is first else call).succeeded()
        return result

    return retrying
