"""Retry settings for each method of a service, as a generated StubSettings class holds them."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..core.checks import instance
from ..core.settings import RetrySettings
from ..core.words import did_you_mean
from .decorator import current_attempt, retry
from .status import status_of

_DEFAULT = "*"


class ServiceSettings(Mapping[str, RetrySettings]):
    """Settings by method name, with "*" for all others. Names may begin "package.Service/"."""

    def __init__(self, methods: Mapping[str, RetrySettings]) -> None:
        if not isinstance(methods, Mapping) or not all(isinstance(name, str) for name in methods):
            raise TypeError("methods must be a dict from method names to RetrySettings.")
        services = {name.rpartition("/")[0] for name in methods} - {""}
        if len(services) > 1:
            raise ValueError(f"methods belong to several services: {', '.join(sorted(services))}.")
        self._methods = {
            name.rpartition("/")[2]: instance(name, settings, RetrySettings)
            for name, settings in methods.items()
        }

    def __getitem__(self, method: str) -> RetrySettings:
        return self._methods[
            method if method in self._methods or _DEFAULT not in self._methods else _DEFAULT
        ]

    def __iter__(self) -> Iterator[str]:
        return iter(self._methods)

    def __len__(self) -> int:
        return len(self._methods)

    def __repr__(self) -> str:
        return f"ServiceSettings({self._methods!r})"

    def override(
        self, method: str, settings: RetrySettings | None = None, **changes: Any
    ) -> "ServiceSettings":
        """A copy in which one method has other settings, or some changed, such as its codes."""
        instance("method", method, str)
        if settings is None and method not in self:
            raise ValueError(f"{method} has no settings to change.{did_you_mean(method, self)}")
        start = instance("settings", settings or self[method], RetrySettings)
        return ServiceSettings(self._methods | {method: start.replace(**changes)})

    def client(self, stub: Any, *, on: Any = status_of) -> Any:
        """`stub`, with each method retried by its own settings and given a `timeout=`."""
        return _Client(self, stub, on)


class _Client:
    def __init__(self, settings: ServiceSettings, stub: Any, on: Any) -> None:
        self._stub = stub
        names = [name for name in dir(stub) if not name.startswith("_")]
        for name in settings.keys() - {_DEFAULT, *names}:
            raise ValueError(f"The stub has no method {name}.{did_you_mean(name, names)}")
        for name in names:
            method = inspect.getattr_static(stub, name)
            if name in settings and callable(method) and _takes_timeout(getattr(stub, name)):
                setattr(self, name, retry(settings[name], on=on)(_timed(name, getattr(stub, name))))
            elif name in list(settings):
                raise TypeError(f"{name} streams or takes no timeout=, so it cannot be retried.")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stub, name)


def _takes_timeout(method: Any) -> bool:
    parameters = inspect.signature(method).parameters.values()
    accepts = any(p.name == "timeout" or p.kind is p.VAR_KEYWORD for p in parameters)
    return accepts and "Stream" not in type(method).__name__


def _timed(name: str, method: Any) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        limits = filter(None, [current_attempt().timeout, kwargs.pop("timeout", None)])
        return method(*args, timeout=min(limits, default=None), **kwargs)

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    is_async = inspect.iscoroutinefunction(method) or type(method).__module__.startswith("grpc.aio")
    chosen = call_async if is_async else call
    chosen.__qualname__ = name
    return chosen
