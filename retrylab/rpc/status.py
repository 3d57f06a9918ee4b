"""From the exceptions of gRPC and HTTP libraries to status codes, without importing any of them."""

import errno

from ..core.codes import Code

# The base classes of the standard library, requests, httpx, aiohttp and urllib3.
_TIMED_OUT = {"TimeoutError", "Timeout", "TimeoutException"}
_UNREACHABLE = {
    "ConnectionError",
    "NetworkError",
    "RemoteProtocolError",
    "ClientConnectionError",
}
_NO_ROUTE = (errno.EHOSTUNREACH, errno.ENETUNREACH, errno.ENETDOWN)


def status_of(error: BaseException) -> Code | None:
    """The code of an error from grpcio, google-api-core or an HTTP client. None if it has none.

    Pass it as `on=`, and `retryable_codes` decides. A failed connection is UNAVAILABLE and a
    timeout DEADLINE_EXCEEDED, as gRPC reports them.
    """
    kinds = {kind.__name__ for kind in type(error).__mro__}
    code = getattr(error, "code", None)
    if "RpcError" in kinds and callable(code):
        return Code(code().name)
    if grpc_code := getattr(error, "grpc_status_code", None):
        return Code(grpc_code.name)
    response = getattr(error, "response", None)
    for status in (getattr(response, "status_code", None), getattr(error, "status", None), code):
        if isinstance(status, int) and 300 <= status <= 599:
            return Code.from_http(status)
    if isinstance(reason := getattr(error, "reason", None), BaseException):  # urllib wraps its own
        return status_of(reason)
    if "SSLError" in kinds:  # a bad certificate does not heal
        return None
    if getattr(error, "errno", None) in _NO_ROUTE or "gaierror" in kinds:
        return Code.UNAVAILABLE
    if "NewConnectionError" in kinds:  # urllib3 derives it from its timeout
        return Code.UNAVAILABLE
    if kinds & _TIMED_OUT:
        return Code.DEADLINE_EXCEEDED
    return Code.UNAVAILABLE if kinds & _UNREACHABLE else None
