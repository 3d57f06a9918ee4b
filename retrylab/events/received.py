"""Read an event from a handler's arguments, whichever platform sent it, and wrap that handler."""

import functools
import inspect
from collections.abc import Callable, Generator
from datetime import datetime
from reprlib import repr as brief
from typing import Any, NamedTuple, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


class Call(NamedTuple):
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    body: Any = None  # the JSON of an async request, which only a coroutine can fetch


class Received(NamedTuple):
    source: str
    id: str
    time: datetime | str | None
    payload: Any
    acknowledgement: Any  # what a handler of this kind returns to say "done"
    arguments: int = 1  # how many of the last arguments it was read from


class InProgress(RuntimeError):
    """Another delivery holds the claim. It may yet fail, so this one must not acknowledge."""


class NotAnEvent(TypeError):
    pass


def receive(call: Call) -> Received:
    arguments, body = (*call.args, *call.kwargs.values()), call.body
    event: Any = arguments[-1] if arguments else None  # a method's `self` comes first
    if hasattr(event, "event_id") and hasattr(event, "resource") and len(arguments) > 1:
        # The context of (data, context).
        resource = event.resource
        source = resource.get("name", "") if isinstance(resource, dict) else resource
        return Received(source, event.event_id, event.timestamp, arguments[-2], None, 2)
    if hasattr(event, "source") and hasattr(event, "data") and hasattr(event, "time"):
        # An rl.Event, or Firebase's.
        return Received(event.source, event.id, event.time, event.data, None)
    if hasattr(event, "get_attributes"):  # a CloudEvent
        return Received(event["source"], event["id"], event.get("time"), event.data, None)
    if body is None and hasattr(event, "get_json"):
        body = event.get_json(force=True, silent=True)
    match body:
        case {"message": {"messageId": id} as message, "subscription": source}:
            return Received(source, id, message.get("publishTime"), message, ("", 204))
    raise NotAnEvent(
        f"The handler was given {brief(event)}. It needs an rl.Event, a CloudEvent, "
        "(data, context) or a Pub/Sub push request."
    )


# Yields once to run the handler, gets back its result or exception, and returns the answer.
Around = Callable[[Call], Generator[None, Any, Any]]


def wrap(handler: F, around: Around) -> F:
    """One decorator's logic, for both `def` and `async def`."""
    if not callable(handler):
        raise TypeError(f"The handler must be a function, not {brief(handler)}.")
    if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
        raise TypeError("The handler is a generator, so its body would run outside the decorator.")

    def guarded(*args: Any, **kwargs: Any) -> Any:
        steps = around(Call(args, kwargs))
        try:
            next(steps)
            try:
                result = handler(*args, **kwargs)
                if inspect.iscoroutine(result):
                    result.close()
                    raise TypeError("Put this decorator directly above the async def.")
            except BaseException as error:
                steps.throw(error)
            steps.send(result)
        except StopIteration as done:
            return done.value

    async def guarded_async(*args: Any, **kwargs: Any) -> Any:
        arguments = (*args, *kwargs.values())
        fetch = getattr(arguments[-1], "json", None) if arguments else None
        body = await fetch() if inspect.iscoroutinefunction(fetch) else None
        steps = around(Call(args, kwargs, body))
        try:
            next(steps)
            try:
                result = await handler(*args, **kwargs)
            except BaseException as error:
                steps.throw(error)
            steps.send(result)
        except StopIteration as done:
            return done.value

    chosen = guarded_async if inspect.iscoroutinefunction(handler) else guarded
    return cast(F, functools.wraps(handler)(chosen))
