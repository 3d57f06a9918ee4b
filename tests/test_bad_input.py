"""Given a bad value for each argument in turn, a public function works or says what is wrong."""

import inspect
import math
from functools import wraps

import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrylab as rl
from retrylab.core.durations import LONGEST_MS, to_ms
from retrylab.events.assumptions import Assumptions
from tests.idempotency.handlers import repeatable_write
from tests.support import FIVE_SECONDS as S


class Thing:
    pass


BAD = [
    None,
    True,
    -1,
    0,
    10**30,
    10**400,
    1e308,
    math.nan,
    math.inf,
    "",
    "x",
    "36500d",
    b"x",
    [],
    [None],
    (1, 2),
    {},
    {1: 2},
    Thing(),
]
POLICY, DOWN = rl.EventPolicy.gen2(), rl.reply(14, "10ms")
CALLS, STORM = rl.sample(S, DOWN, n=9), rl.storm(S, herd=1)


def virtual_time(waits="random", seed=0):
    with rl.virtual_clock(waits, seed):
        pass


@wraps(rl.Event, updated=())
def one_event(**fields):
    return rl.deliver(lambda cloud_event: None, POLICY, rl.Event(**fields))


GOOD = {
    rl.RetrySettings: {},
    S.delays: {"n": 1},
    rl.Code.from_http: {"status": 200},
    rl.reply: {"code": 14},
    rl.flaky: {"failure_rate": 0.5},
    rl.timeline: {"settings": S, "server": DOWN},
    rl.sample: {"settings": S, "server": DOWN, "n": 9},
    CALLS.latency_ms: {"percentile": 50},
    CALLS.chance_of_attempt: {"number": 1},
    rl.bounds: {"settings": S, "server": DOWN},
    rl.guide: {"name": "total_5s"},
    rl.retry: {"settings": S, "on": KeyError},
    virtual_time: {},
    rl.status_of: {"error": KeyError()},
    rl.ServiceSettings: {"methods": {"*": S}},
    rl.ServiceSettings({"*": S}).override: {"method": "A"},
    rl.storm: {"settings": S, "arrival_rate": 5, "duration": "2s"},
    STORM.latency_ms: {"percentile": 50},
    rl.sweep: {"settings": S, "grid": {"herd": [1]}, "seeds": 2},
    rl.layers: {"settings": [S], "server": DOWN, "n": 2},
    rl.contention: {"strategies": {"a": S}, "clients": [2]},
    rl.EventPolicy.gen1: {},
    rl.EventPolicy.subscription: {},
    Assumptions: {},
    one_event: {"id": "1"},
    rl.Outage: {"start": 0, "length": "1s"},
    rl.deliver: {"handler": lambda event: None, "policy": POLICY, "events": 2},
    rl.discard_older_than: {"max_age": "1s"},
    rl.discard_on: {"permanent": KeyError},
    rl.verify: {"handler": repeatable_write, "faults": 1},
    rl.effect: {"function": repeatable_write},
    rl.idempotent: {"store": rl.SQLiteStore(":memory:")},
    rl.SQLiteStore: {"path": ":memory:"},
    rl.load: {"source": "{}"},
    rl.review: {"source": S},
    rl.suggest: {"within": "5s"},
    rl.write_as: {"policy": S, "format": "java"},
    rl.chart: {"result": S},
    rl.explore: {"result": S},
    rl.check: {"exercise": "should_retry", "answer": ...},
    rl.solution: {"exercise": "should_retry"},
}
# Python's own wording, which means that a value got past the checks.
RAW = (
    "object is not",
    "has no len",
    "unsupported operand",
    "not supported between",
    "unhashable",
    "expected str",
    "argument should be",
    "truth value",
    "cannot convert",
    "argument of type",
    "to unpack",
    "Exceeds the limit",
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("function", GOOD, ids=lambda function: function.__qualname__)
def test_each_argument(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function(**GOOD[function])
    parameters = inspect.signature(function).parameters.values()
    unclear = []
    for name in (p.name for p in parameters if p.kind is not p.VAR_KEYWORD):
        for value in BAD:
            try:
                repr(function(**GOOD[function] | {name: value}))
            except Exception as error:
                expected = isinstance(error, ValueError | TypeError | FileNotFoundError)
                if not expected or any(words in str(error) for words in RAW):
                    unclear.append(f"{name}={str(value)[:12]}: {error!r}"[:110])
    assert unclear == []


@given(st.text("0123456789.,-+e msinhd\N{ARABIC-INDIC DIGIT ONE}", max_size=12) | st.text())
def test_any_text_is_a_duration_or_is_refused_by_name(text):
    try:
        result = to_ms("delay", text)
    except ValueError as error:
        result = str(error)
    assert result.startswith("delay is ") if isinstance(result, str) else 0 <= result <= LONGEST_MS
