import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrylab as rl
from tests.support import FIVE_SECONDS, any_server, any_settings

FAIL = rl.reply("UNAVAILABLE", "10ms")


@pytest.mark.parametrize(
    ("changes", "server", "reason"),
    [
        (
            {},
            rl.hang(),
            "Gave up at 4,700 ms: attempt 3 would start at 5,100 ms, "
            "after the 5,000 ms total timeout.",
        ),
        (
            {"total_timeout": "5100ms"},
            rl.hang(),
            "Gave up at 4,700 ms: attempt 3 would start at 5,100 ms, "
            "with nothing left of the 5,100 ms total timeout.",
        ),
        ({}, [FAIL, rl.reply("OK", "5ms")], "Succeeded at 215 ms, on attempt 2."),
        (
            {},
            rl.reply("NOT_FOUND"),
            "Gave up at 0 ms: NOT_FOUND is not in retryable_codes, so attempt 2 is not made.",
        ),
        (
            {"max_attempts": 2, "total_timeout": 0},
            FAIL,
            "Gave up at 220 ms: max_attempts is 2, so attempt 3 is not made.",
        ),
        (
            {"max_attempts": 1},
            FAIL,
            "Gave up at 10 ms: max_attempts is 1, so attempt 2 is not made.",
        ),
        (
            {"retryable_codes": []},
            FAIL,
            "Gave up at 10 ms: retryable_codes is empty, so attempt 2 is not made.",
        ),
        (
            {"total_timeout": 0},
            FAIL,
            "Gave up at 10 ms: retries are off when total_timeout and max_attempts are both 0, "
            "so attempt 2 is not made.",
        ),
        (
            {"initial_rpc_timeout": 0},
            [FAIL, rl.hang()],
            "Never ends: attempt 2 hangs and has no timeout, as initial_rpc_timeout is 0.",
        ),
        (
            {"total_timeout": 0},
            rl.hang(),
            "Never ends: attempt 1 hangs and has no timeout, as total_timeout is 0.",
        ),
    ],
)
def test_says_why_it_stopped(changes, server, reason):
    assert rl.timeline(FIVE_SECONDS.replace(**changes), server).stop_reason == reason


def test_keeps_the_retry_that_was_not_made():
    retry = rl.timeline(FIVE_SECONDS, rl.hang(), waits=["200ms", "350ms"]).not_made
    assert (retry.number, retry.delay_ms, retry.wait_ms, retry.start_ms) == (3, 400, 350, 5050)


@pytest.mark.parametrize(
    ("changes", "limits"),
    [
        (
            {"total_timeout": "10s"},
            ["initial_rpc_timeout", "rpc_timeout_multiplier", "max_rpc_timeout", "total_timeout"],
        ),
        ({"rpc_timeout_multiplier": 1}, ["initial_rpc_timeout"] * 2 + ["total_timeout"]),
        ({"total_timeout": "1s"}, ["total_timeout"]),
        ({"max_attempts": 1}, ["total_timeout"]),
        ({"initial_rpc_timeout": 0}, ["nothing"]),
    ],
)
def test_each_attempt_names_the_limit_that_set_its_timeout(changes, limits):
    frame = rl.timeline(FIVE_SECONDS.replace(**changes), rl.hang()).to_frame()
    assert list(frame.timeout_set_by) == limits


def test_a_hang_with_no_deadline_takes_for_ever():
    trace = rl.timeline(rl.RetrySettings(), rl.hang())
    assert (trace.code, trace.elapsed_ms) == (None, math.inf)
    assert trace.to_frame().code.isna().all()


def test_an_answer_exactly_at_the_timeout_counts():
    assert rl.timeline(FIVE_SECONDS, rl.reply("OK", "1500ms")).elapsed_ms == 1500


def test_listing_ok_as_retryable_changes_nothing():
    assert len(rl.timeline(FIVE_SECONDS.replace(retryable_codes=["OK"]), rl.reply(0)).attempts) == 1


@pytest.mark.parametrize("run", [rl.timeline, rl.sample])
@pytest.mark.parametrize("server", [rl.reply(14), [FAIL, rl.reply(14)], rl.flaky(1)])
def test_a_loop_in_which_time_stands_still_is_refused(run, server):
    with pytest.raises(ValueError, match=r"never stops.*Set max_attempts"):
        run(rl.RetrySettings(total_timeout="1s"), server)


def test_instant_failures_are_fine_if_something_ends_them():
    settings = rl.RetrySettings(total_timeout="1s")
    assert rl.timeline(settings, rl.flaky(0.99), seed=1).code == "OK"
    assert rl.timeline(settings, [rl.reply(14), rl.reply("OK")]).code == "OK"
    assert len(rl.timeline(settings, rl.reply(14), waits=["400ms"] * 3).attempts) == 3


def test_the_stated_size_is_played_and_more_is_refused():
    settings = FIVE_SECONDS.replace(total_timeout=0, max_attempts=200_000)
    trace = rl.timeline(settings, rl.hang())
    assert trace.elapsed_ms == 1500 + 199_999 * 3000 + 200 + 400 + 199_997 * 500
    assert "(199,994 more attempts)" in repr(trace)
    for run in (rl.timeline, rl.sample):
        with pytest.raises(ValueError, match=r"more than 200,000 attempts.*Lower max_attempts"):
            run(settings.replace(max_attempts=200_001), rl.hang())


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"settings": {}}, TypeError, "settings must be a RetrySettings"),
        ({"server": rl.hang}, TypeError, "with its brackets"),
        ({"server": "OK"}, TypeError, r"server must be rl\.reply"),
        ({"server": []}, ValueError, "server is empty"),
        ({"waits": "long"}, ValueError, "longest, shortest, random or a list"),
        ({"waits": ["1ms", 5]}, ValueError, r"waits\[1\] is 5, with no unit"),
        ({"waits": ["1ms"]}, ValueError, "Add the wait before attempt 3"),
        ({"seed": -1}, ValueError, "seed is -1"),
    ],
)
def test_bad_arguments(arguments, error, cause):
    with pytest.raises(error, match=cause):
        rl.timeline(**{"settings": FIVE_SECONDS, "server": rl.hang()} | arguments)


def test_replay_needs_no_wait_once_the_total_is_spent():
    assert rl.timeline(FIVE_SECONDS, rl.hang(), waits=[0, 0]).elapsed_ms == 5000


def test_waits_shorter_than_configured_and_not_increasing_are_within_full_jitter():
    settings = rl.RetrySettings(
        initial_retry_delay="1s", retry_delay_multiplier=2, max_retry_delay="10s"
    )
    assert settings.wait_ranges(4) == [(1, 1000), (1, 2000), (1, 4000), (1, 8000)]


@given(any_settings(), any_server(), st.integers(0, 99))
def test_no_attempt_passes_a_cap_or_the_total(settings, server, seed):
    attempts = rl.timeline(settings, server, waits="random", seed=seed).attempts
    total, ranges = settings.total_timeout_ms or math.inf, settings.wait_ranges(len(attempts))
    assert len(attempts) <= (settings.max_attempts or math.inf)
    for attempt in attempts:
        assert attempt.start_ms < total
        if attempt.rpc_timeout_ms:
            assert attempt.end_ms <= attempt.start_ms + attempt.rpc_timeout_ms <= total
    for (before, retry), (shortest, longest) in zip(pairwise(attempts), ranges, strict=False):
        assert retry.delay_ms <= settings.max_retry_delay_ms
        assert retry.rpc_timeout_ms <= settings.max_rpc_timeout_ms
        assert shortest <= retry.start_ms - before.end_ms == retry.wait_ms <= longest


@given(any_settings(), any_server())
def test_the_seed_that_a_trace_reports_replays_it(settings, server):
    trace = rl.timeline(settings, server, waits="random")
    assert rl.timeline(settings, server, waits="random", seed=trace.seed) == trace


def test_policies_on_one_seed_meet_the_same_faults():
    def answers(jitter, waits):
        settings = FIVE_SECONDS.replace(jitter=jitter, total_timeout="1h")
        trace = rl.timeline(settings, rl.flaky(0.95, "50ms"), waits=waits, seed=3)
        return [(a.code, a.end_ms - a.start_ms) for a in trace.attempts]

    assert len(answers("none", "longest")) > 3
    assert answers("none", "longest") == answers("equal", "random")
