import asyncio
from datetime import UTC, datetime, timedelta

import functions_framework
import pytest
from functions_framework import aio

import retrylab as rl
from tests.support import python

POLICY = rl.EventPolicy.subscription(min_backoff="10s", retention="1h")


def shapes(guard, error):
    def event(event):
        raise error

    def background(data, context):
        raise error

    async def coroutine(event):
        raise error

    return [
        guard(event),
        guard(background),
        guard(coroutine),
        functions_framework.cloud_event(guard(event)),
        guard(functions_framework.cloud_event(event)),
        functions_framework.http(guard(event)),
        aio.http(guard(coroutine)),
    ]


@pytest.mark.parametrize("handler", shapes(rl.discard_older_than("30s"), ConnectionError))
def test_only_a_strictly_older_event_is_discarded(handler, caplog):
    run = rl.deliver(handler, POLICY)
    assert list(run.deliveries.result) == ["error", "error", "error", "discarded"]
    assert (run.fates, run.lost) == ("1 acknowledged", 1)
    [message] = caplog.messages
    assert message.startswith("Discarded event '1' from ")
    assert message.endswith("it is 70 s old, over the limit of 30 s.")


@pytest.mark.parametrize("handler", shapes(rl.discard_on(LookupError), KeyError("secret")))
def test_a_permanent_error_is_logged_and_acknowledged(handler, caplog):
    assert list(rl.deliver(handler, POLICY).deliveries.result) == ["discarded"]
    [record] = caplog.records
    assert record.exc_info[0] is KeyError


@pytest.mark.parametrize("permanent", [KeyError, (KeyError, TypeError), lambda error: False])
def test_other_errors_are_retried(permanent):
    [handler, *_] = shapes(rl.discard_on(permanent), ConnectionError)
    assert rl.deliver(handler, POLICY).fates == "1 expired"


def test_guards_work_on_the_real_clock_and_on_methods():
    class Service:
        @rl.discard_older_than("1h")
        @rl.discard_on(Exception)
        async def handle(self, event):
            if event.data:
                raise event.data
            return "done"

    def result(minutes, data=None):
        event = rl.Event("a", data=data, time=datetime.now(UTC) - timedelta(minutes=minutes))
        return asyncio.run(Service().handle(event=event))

    assert [result(59), result(61), result(0, KeyError)] == ["done", None, None]
    with pytest.raises(asyncio.CancelledError):
        result(0, asyncio.CancelledError)


def test_misuse_is_named():
    with pytest.raises(ValueError, match="max_age is 10, with no unit"):
        rl.discard_older_than(10)
    with pytest.raises(TypeError, match="exception classes"):
        rl.discard_on("ValueError")
    with pytest.raises(TypeError, match=r"It needs an rl\.Event"):
        rl.discard_on(KeyError)(print)({"id": 1})


def test_a_deployed_guard_loads_no_heavy_library():
    script = """
import sys
import retrylab as rl
rl.discard_on(KeyError)(rl.discard_older_than("1h")(print))
print({"numpy", "pandas", "greenlet", "time_machine", "flask"} & set(sys.modules))
"""
    assert python("-c", script).stdout == "set()\n"
