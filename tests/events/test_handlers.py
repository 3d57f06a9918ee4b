import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from http.client import HTTPConnection

import firebase_admin
import functions_framework
import google.auth
import pytest
from cloudevents.conversion import to_binary
from cloudevents.http import CloudEvent
from firebase_functions import firestore_fn, pubsub_fn

import retrylab as rl
from retrylab.events import wire
from retrylab.virtual.clock import EPOCH
from tests.events import functions

ONCE, RETRYING = rl.EventPolicy.gen2(), rl.EventPolicy.gen2(retry=True)


@contextmanager
def real_server(name):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "functions_framework", "--source", functions.__file__]
    command += ["--target", name, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--signature-type", "event"] * (name == "background")
    server = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def post(headers, body):
        for _ in range(600):
            try:
                connection = HTTPConnection("127.0.0.1", port, timeout=60)
                connection.request("POST", "/", body, headers)
                return connection.getresponse().status
            except ConnectionRefusedError:
                time.sleep(0.1)
            finally:
                connection.close()
        raise AssertionError("the server did not start")

    try:
        yield post
    finally:
        server.terminate()
        server.wait(60)


def request_for(name, event):
    if name.endswith("cloud_event"):
        return to_binary(CloudEvent(*wire.cloud_event(event)))
    body = wire.push_body(event)
    if name == "background":
        body = dict(zip(("data", "context"), wire.background(event), strict=True))
    return {"Content-Type": "application/json"}, json.dumps(body)


@pytest.mark.parametrize(
    "name", ["cloud_event", "background", "http", "async_http", "async_cloud_event"]
)
def test_same_arguments_and_statuses_as_the_real_server(name, tmp_path, monkeypatch):
    orders = ['"raise"', "null", "204", "400", "404"]
    events = [rl.Event(str(n), data=order, time=EPOCH) for n, order in enumerate(orders)]
    monkeypatch.setenv("SEEN", str(tmp_path / "real"))
    with real_server(name) as post:
        statuses = [post(*request_for(name, event)) for event in events]

    monkeypatch.setenv("SEEN", str(tmp_path / "ours"))
    policy = rl.EventPolicy.subscription(min_backoff="10min", retention="10min")
    run = rl.deliver(getattr(functions, name), policy, events)
    assert list(run.deliveries.logged_status) == statuses
    assert (tmp_path / "ours").read_text() == (tmp_path / "real").read_text()


def test_the_first_generation_shape_is_the_frameworks_own_conversion(tmp_path, monkeypatch):
    event = rl.Event("1", data="null", time=EPOCH, attributes={"k": "v"})
    monkeypatch.setenv("SEEN", str(tmp_path / "seen"))
    with real_server("background") as post:
        post(*to_binary(CloudEvent(*wire.cloud_event(event))))
    rl.deliver(functions.background, ONCE, event)
    real, ours = map(json.loads, (tmp_path / "seen").read_text().splitlines())
    assert ours[1] == real[1]
    assert [ours[2][key] for key in ("data", "attributes")] == [real[2]["data"], {"k": "v"}]


@pytest.mark.parametrize("status", [102, 200, 201, 202, 204, 203, 302, 400, 500])
def test_which_statuses_acknowledge(status):
    policy = rl.EventPolicy.subscription(max_delivery_attempts=5)
    made = rl.deliver(lambda request: ("", status), policy).invocations
    assert made == (1 if status in (102, 200, 201, 202, 204) else 5)


def test_the_push_envelope_counts_attempts():
    seen = []
    policy = rl.EventPolicy.subscription(max_delivery_attempts=5)
    rl.deliver(lambda request: seen.append(request.json["deliveryAttempt"]), policy)
    assert seen == [1, 2, 3, 4, 5]


def test_firebase_pubsub_survives_redelivery():
    seen = []

    @pubsub_fn.on_message_published(topic="orders", retry=True)
    @rl.discard_older_than("20s")
    def handler(event):
        seen.append((event.id, event.time, event.data.message.json))
        raise ConnectionError

    assert rl.deliver(handler, RETRYING).discarded == 1
    assert seen == [("1", EPOCH, {"number": 1})] * 2


@pytest.fixture
def no_credential_search(monkeypatch):
    monkeypatch.setattr(google.auth, "default", lambda *_, **__: pytest.fail("searched"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("connected"))


def test_firebase_firestore_needs_no_credentials(no_credential_search):
    seen = []
    fields = {"n": 1, "x": 0.5, "ok": True, "b": b"1", "no": None, "deep": {"list": ["a"]}}
    fields["at"] = datetime(2030, 1, 1, tzinfo=UTC)

    @firestore_fn.on_document_created(document="orders/{order}")
    def handler(event):
        seen.append((event.params, event.data.to_dict()))

    for events in (1, rl.Event.document_created("e", "orders/17", fields)):
        assert rl.deliver(handler, ONCE, events).errors == []
    assert seen == [({"order": "1"}, {"number": 1}), ({"order": "17"}, fields)]
    assert firebase_admin._apps == {}  # or the user's later code would inherit an anonymous app
    with pytest.raises(ValueError, match="document_created"):
        rl.deliver(handler, ONCE, rl.Event("a"))


def test_firebase_cannot_switch_on_retries_for_firestore():
    with pytest.raises(TypeError, match="retry"):
        firestore_fn.on_document_created(document="orders/{order}", retry=True)


def test_a_first_generation_firestore_event():
    seen = []
    event = rl.Event.document_created("e", "orders/17", {"n": 1})
    rl.deliver(lambda data, context: seen.append((data, context.resource)), ONCE, event)
    [(data, resource)] = seen
    assert data["value"]["fields"] == {"n": {"integerValue": "1"}}
    assert resource.endswith("/databases/(default)/documents/orders/17")


def test_redefining_a_name_drops_its_old_decorator():
    @functions_framework.http
    def handler(request): ...

    def handler(event):  # noqa: F811
        assert isinstance(event, rl.Event)

    assert rl.deliver(handler, ONCE).errors == []


async def coroutine(event): ...


def generator(event):
    yield


@pytest.mark.parametrize(
    ("handler", "cause"),
    [
        (lambda: None, "too many positional"),
        (lambda a, b, c: None, "missing a required argument"),
        (functions_framework.cloud_event(lambda data, context: None), "missing a required"),
        (functions_framework.cloud_event(coroutine), "its body never runs"),
        (generator, "generator"),
        ("handler", "must be a function"),
    ],
)
def test_a_function_that_cannot_be_called_is_refused_at_once(handler, cause):
    with pytest.raises(TypeError, match=cause):
        rl.deliver(handler, RETRYING)
