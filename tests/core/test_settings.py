import dataclasses
import pickle

import pytest
from hypothesis import given

import retrylab as rl
from retrylab.core.rule import pick
from tests.support import FIVE_SECONDS, any_settings, arguments_of, recorded

JAVA_CURIOSITIES = {
    "total-negative-sub-ms": "total_timeout",
    "initial-delay-sub-ms": "initial_retry_delay",
    "delay-multiplier-nan": "retry_delay_multiplier",
    "delay-multiplier-infinity": "retry_delay_multiplier",
}


def backoff(initial, multiplier, cap, **more):
    return rl.RetrySettings(
        initial_retry_delay=initial, retry_delay_multiplier=multiplier, max_retry_delay=cap, **more
    )


@pytest.mark.parametrize("case", recorded("builder_verdicts"), ids=lambda case: case["id"])
def test_gives_the_verdict_of_the_java_builder(case):
    arguments = arguments_of(case)
    arguments["retry_delay_multiplier"] = float(arguments["retry_delay_multiplier"])
    if blamed := JAVA_CURIOSITIES.get(case["id"], case["field"]):
        with pytest.raises(ValueError, match=f"^{blamed.removesuffix('_ms')} "):
            rl.RetrySettings(**arguments)
    else:
        settings = rl.RetrySettings(**arguments)
        assert {name: getattr(settings, name) for name in case["settings"]} == case["settings"]


def test_a_low_cap_is_refused_with_the_fix():
    with pytest.raises(ValueError, match="max_retry_delay") as error:
        backoff("200ms", 2, "100ms")
    assert str(error.value) == (
        "max_retry_delay (100 ms) is below initial_retry_delay (200 ms). "
        "Raise it to at least 200 ms."
    )


@pytest.mark.parametrize(
    ("field", "value", "error"),
    [
        ("max_attempts", 2.5, TypeError),
        ("max_attempts", True, TypeError),
        ("max_attempts", 2**31, ValueError),
        ("retry_delay_multiplier", "2", TypeError),
        ("retry_delay_multiplier", 10**400, ValueError),
        ("retryable_codes", None, TypeError),
        ("retryable_codes", ["NOPE"], ValueError),
        ("jitter", "some", ValueError),
        ("jitter", False, TypeError),
        ("logical_timeout", 5, ValueError),
    ],
    ids=lambda value: str(value)[:22],
)
def test_errors_name_the_field(field, value, error):
    with pytest.raises(error, match=f"^{field}"):
        rl.RetrySettings(**{field: value})


@pytest.mark.parametrize("codes", ["unavailable", 14, ["UNAVAILABLE", 14], {rl.Code.UNAVAILABLE}])
def test_one_code_or_several(codes):
    assert rl.RetrySettings(retryable_codes=codes).retryable_codes == {"UNAVAILABLE"}


def test_logical_timeout_sets_the_timeouts_and_nothing_else():
    assert FIVE_SECONDS.replace(logical_timeout="2s") == backoff(
        "200ms", 2, "500ms", initial_rpc_timeout="2s", max_rpc_timeout="2s", total_timeout="2s"
    )


def test_logical_timeout_does_not_silently_beat_another_timeout():
    with pytest.raises(ValueError, match="not both"):
        rl.RetrySettings(logical_timeout="2s", total_timeout="9s")


def test_draws_are_spread_evenly_over_the_range():
    assert [pick(3, 6, n / 8) for n in range(9)] == [3, 3, 4, 4, 5, 5, 6, 6, 6]


def test_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        FIVE_SECONDS.max_attempts = 3


@given(any_settings())
def test_repr_and_pickle_rebuild_it(settings):
    copies = {eval(f"rl.{settings!r}"), pickle.loads(pickle.dumps(settings)), settings.replace()}
    assert copies == {settings}


@pytest.mark.parametrize(
    ("initial", "multiplier", "delays"),
    [("100ms", 2, [100, 200, 400, 500]), ("100ms", 1.15, [100, 114]), ("3ms", 1.3, [3, 3, 3])],
)
def test_delays_are_cut_to_whole_milliseconds(initial, multiplier, delays):
    assert backoff(initial, multiplier, "500ms").delays(len(delays)) == delays


@pytest.mark.parametrize("multiplier", [2, 1e308])
def test_a_long_loop_does_not_overflow(multiplier):
    assert backoff("1s", multiplier, "5s").delays(5000)[1024:] == [5000] * 3976


def test_short_waits_that_do_not_increase_are_valid_jitter():
    ranges = backoff("1s", 2, "10s").wait_ranges(4)
    assert [high for _, high in ranges] == [1000, 2000, 4000, 8000]
    gaps = [540, 1450, 2140, 1960]
    assert all(low <= gap <= high for gap, (low, high) in zip(gaps, ranges, strict=True))


def test_grpc_jitter_reaches_exactly_a_fifth_either_way():
    assert backoff("100ms", 2, "1s", jitter="grpc").wait_ranges(1) == [(80, 120)]


def test_settings_cannot_be_changed_in_place():
    with pytest.raises(AttributeError):
        FIVE_SECONDS.max_attempts = 3


def test_seven_waits_of_an_eight_attempt_policy():
    assert sum(backoff("0.25s", 2, "2s").delays(7)) == 9750


@pytest.mark.parametrize(
    ("jitter", "ranges"),
    [
        ("none", [(101, 101), (202, 202), (404, 404)]),
        ("full", [(1, 101), (1, 202), (1, 404)]),
        ("gax", [(0, 100), (0, 201), (0, 403)]),
        ("equal", [(51, 101), (101, 202), (202, 404)]),
        ("grpc", [(81, 121), (162, 242), (324, 484)]),
        ("decorrelated", [(101, 303), (101, 909), (101, 1000)]),
    ],
)
def test_wait_ranges(jitter, ranges):
    assert backoff("101ms", 2, "1s", jitter=jitter).wait_ranges(3) == ranges
    assert backoff(0, 2, "1s", jitter=jitter).wait_ranges(3) == [(0, 0)] * 3
