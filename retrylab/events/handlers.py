"""Call a user's function with the arguments that its own platform would give it."""

import inspect
import io
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from reprlib import repr as brief
from typing import Any, NamedTuple

from ..core.checks import one_of
from ..core.running import RUNNING
from . import wire
from .event import DOCUMENT_CREATED, MESSAGE_PUBLISHED, Event

Handler = Callable[..., Any]
_SIGNATURES = {"event": 1, "cloud_event": 1, "http": 1, "background": 2}  # and their arguments


class Adapter(NamedTuple):
    """`call` returns an HTTP status if `answers_http`. Otherwise what it returns is ignored."""

    call: Callable[[Event], Any]
    answers_http: bool
    encode: Callable[[Event], object]  # raises if an event cannot be put in this handler's shape
    document: str | None  # a path that the handler's Firestore trigger would match


def adapt(handler: Handler, signature: str | None) -> Adapter:
    """Refuses at once a function that every delivery would fail to call."""
    if not callable(handler):
        raise TypeError(f"handler must be a function, not {brief(handler)}.")
    inner, decorator = inspect.unwrap(handler), _framework_decorator(handler)
    if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
        raise TypeError("handler is a generator, so its body would never run. Remove the yield.")
    trigger = _firebase_trigger(handler)
    asgi = decorator.startswith("functions_framework.aio")
    if (trigger or (decorator and not asgi)) and inspect.iscoroutinefunction(inner):
        raise TypeError(
            "handler is async, but its decorator does not await it: on the platform its body never "
            "runs. Use the decorator from functions_framework.aio, or a plain def."
        )
    signature = signature or ("cloud_event" if trigger else decorator.rpartition(".")[2])
    signature = one_of("signature", signature or _from_parameters(handler), _SIGNATURES)
    try:
        inspect.signature(handler).bind(*[None] * _SIGNATURES[signature])
    except TypeError as error:
        raise TypeError(
            f"handler takes {inspect.signature(handler)}: {error}. It must take (event), "
            "(cloud_event), (request) or (data, context)."
        ) from None

    pattern = trigger.get("eventFilterPathPatterns", {}) | trigger.get("eventFilters", {})
    document = re.sub(r"\{[^}]*\}|\*+", "{id}", pattern.get("document", "")) or None
    if signature == "event":
        return Adapter(handler, False, id, None)
    call, encode = {
        "cloud_event": (_as_cloud_event, wire.cloud_event),
        "background": (_as_background, wire.background),
        "http": (_as_asgi if asgi else _as_flask, wire.push_body),
    }[signature]
    return Adapter(call(handler), signature == "http", encode, document)


def _layers(handler: Any) -> Iterator[Any]:
    while handler is not None:
        yield handler
        handler = getattr(handler, "__wrapped__", None)


def _framework_decorator(handler: Handler) -> str:
    """Such as "functions_framework.http". Its registry goes by name, so notebooks outdate it."""
    for layer in filter(inspect.isfunction, _layers(handler)):
        module = layer.__globals__.get("__name__", "")
        if module.startswith("functions_framework"):
            return f"{module}.{layer.__code__.co_qualname.partition('.')[0]}"
    return ""


def _firebase_trigger(handler: Handler) -> dict[str, Any]:
    trigger = getattr(getattr(handler, "__firebase_endpoint__", None), "eventTrigger", None) or {}
    kind = trigger.get("eventType", MESSAGE_PUBLISHED)
    if kind not in (
        MESSAGE_PUBLISHED,
        DOCUMENT_CREATED,
        DOCUMENT_CREATED.replace("created", "written"),
    ):
        raise ValueError(
            f"handler is triggered by {kind}. retrylab delivers Pub/Sub messages and newly created "
            "Firestore documents."
        )
    return trigger


def _from_parameters(handler: Handler) -> str:
    """For a function with no decorator, go by the names that Google's samples use."""
    parameters = list(inspect.signature(handler).parameters.values())
    names = [p.name for p in parameters if p.default is p.empty or p.name == "context"]
    if len(names) == 2 and not str(parameters[1]).startswith("*"):
        return "background"
    first = str(parameters[0]).lower().replace("_", "") if parameters else ""
    return (
        "cloud_event" if "cloudevent" in first else "http" if first.startswith("req") else "event"
    )


def _as_cloud_event(handler: Handler) -> Callable[[Event], Any]:
    from cloudevents.http import CloudEvent

    return lambda event: handler(CloudEvent(*wire.cloud_event(event)))


def _as_background(handler: Handler) -> Callable[[Event], Any]:
    from google.cloud.functions.context import Context

    def call(event: Event) -> Any:
        data, context = wire.background(event)
        return handler(data, Context(**context))

    return call


@cache
def _flask_app() -> Any:
    import flask

    return flask.Flask(__name__)


def _as_flask(handler: Handler) -> Callable[[Event], int]:
    from werkzeug.exceptions import HTTPException
    from werkzeug.test import create_environ

    app, environ = _flask_app(), create_environ(method="POST", content_type="application/json")

    def call(event: Event) -> int:
        body = json.dumps(wire.push_body(event)).encode()
        sent = {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        with app.request_context(environ | sent) as context:
            try:
                return int(app.make_response(_awaited(handler(context.request))).status_code)
            except HTTPException as answer:  # from flask.abort
                return answer.get_response().status_code

    return call


def _as_asgi(handler: Handler) -> Callable[[Event], int]:
    from starlette.exceptions import HTTPException
    from starlette.requests import Request

    def call(event: Event) -> int:
        async def receive() -> dict[str, Any]:
            return {"type": "http.request", "body": json.dumps(wire.push_body(event)).encode()}

        headers = [(b"content-type", b"application/json")]
        scope = {"type": "http", "method": "POST", "path": "/", "query_string": b""}
        try:
            answer = _awaited(handler(Request(scope | {"headers": headers}, receive)))
        except HTTPException as error:
            return error.status_code
        if answer is None:
            raise TypeError("The function returned no response.")
        return int(answer[1] if isinstance(answer, tuple) else getattr(answer, "status_code", 200))

    return call


def _awaited(result: Any) -> Any:
    process = RUNNING.get()
    return process.run(result) if process and inspect.isawaitable(result) else result
