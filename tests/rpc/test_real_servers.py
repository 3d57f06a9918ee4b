import asyncio
import errno
import socket
import threading
import urllib.request

import grpc
import httpx
import pytest
import requests
from google.api_core import exceptions

import retrylab as rl
from retrylab.practice.loopback import AssetStub, grpc_server, http_server

THRICE = rl.RetrySettings(max_attempts=3)


def with_urllib(url, timeout):
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=timeout).close()


def with_requests(url, timeout):
    with requests.Session() as session:
        session.trust_env = False
        session.get(url, timeout=timeout).raise_for_status()


def with_httpx(url, timeout):
    httpx.get(url, timeout=timeout, trust_env=False).raise_for_status()


def status(call, *args, **kwargs):
    try:
        call(*args, **kwargs)
    except Exception as error:
        return rl.status_of(error)
    return "OK"


@pytest.mark.parametrize("get", [with_urllib, with_requests, with_httpx])
def test_the_status_of_http_errors(get):
    codes = ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "NOT_FOUND", "OK"]
    with http_server([*map(rl.reply, codes), rl.hang()]) as server:
        assert [status(get, server.address, 60) for _ in codes] == codes
        assert status(get, server.address, 0.05) == "DEADLINE_EXCEEDED"
    with socket.socket() as closed:  # bound, so nobody else's, but not listening
        closed.bind(("127.0.0.1", 0))
        assert status(get, f"http://127.0.0.1:{closed.getsockname()[1]}/", 60) == "UNAVAILABLE"


def test_no_route_is_unavailable_and_a_bad_certificate_is_not():
    for reason in (socket.gaierror(-3, "try again"), OSError(errno.EHOSTUNREACH, "no route")):
        assert rl.status_of(urllib.error.URLError(reason)) == "UNAVAILABLE"
    assert rl.status_of(requests.exceptions.SSLError()) is None


def test_the_status_of_grpc_errors():
    with grpc_server([*map(rl.reply, rl.Code), rl.hang()]) as server:
        assert [status(server.stub.ListAssets, b"") for _ in rl.Code] == list(rl.Code)
        assert status(server.stub.ListAssets, b"", timeout=0.05) == "DEADLINE_EXCEEDED"


def test_the_status_of_api_core_errors():
    for code in list(grpc.StatusCode)[1:]:
        assert rl.status_of(exceptions.from_grpc_status(code, "")) == code.name
    over_http = [rl.status_of(exceptions.from_http_status(n, "")) for n in (504, 429, 409)]
    assert over_http == ["DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED", "ABORTED"]
    assert rl.status_of(KeyError()) is rl.status_of(SystemExit(1)) is None


def test_each_method_follows_its_own_settings():
    defaults = rl.ServiceSettings({"pkg.Assets/*": THRICE})
    service = defaults.override("ExportAssets", retryable_codes=[])
    with grpc_server(rl.reply("UNAVAILABLE")) as server:
        client = service.client(server.stub)
        assert (status(client.ListAssets, b""), server.requests) == ("UNAVAILABLE", 3)
        assert (status(client.ExportAssets, b""), server.requests) == ("UNAVAILABLE", 4)
        with pytest.raises(ValueError, match="Did you mean ListAssets"):
            service.override("ListAsets", THRICE).client(server.stub)
    assert defaults["ExportAssets"] == THRICE


def test_an_async_grpc_stub():
    async def call(address):
        async with grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            return (
                await rl.ServiceSettings({"*": THRICE}).client(AssetStub(channel)).ListAssets(b"")
            )

    with grpc_server([rl.reply(14), rl.reply("OK")]) as server:
        assert (asyncio.run(call(server.address)), server.requests) == (b"assets", 2)


def test_a_grpc_code_from_ones_own_classifier_is_a_code_and_not_just_true():
    with grpc_server(rl.reply("NOT_FOUND")) as server:
        call = rl.retry(THRICE, on=lambda error: error.code())(lambda: server.stub.ListAssets(b""))
        assert (status(call), server.requests) == ("NOT_FOUND", 1)


def test_servers_stop_even_with_a_request_hanging_and_an_error_raised():
    before = set(threading.enumerate())
    with pytest.raises(TimeoutError), grpc_server(rl.hang()) as one, http_server(rl.hang()) as two:
        [status(one.stub.ListAssets, b"", timeout=0.05), with_urllib(two.address, 0.05)]
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()
