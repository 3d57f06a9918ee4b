"""The timeline against real gax-java."""

import pytest

import retrylab as rl
from retrylab.rpc.guide import examples
from tests.support import recorded, server_of, settings_of

DOCUMENTED = {case["id"]: case for case in recorded("documented_examples")}
CASES = [*recorded("traces"), *DOCUMENTED.values()]


def replay(case):
    waits = "longest" if case["jitter"] is None else [f"{ms}ms" for ms in case["jitter"]]
    trace = rl.timeline(settings_of(case), server_of(case), waits=waits)
    attempts = [{name: getattr(a, name) for name in case["attempts"][0]} for a in trace.attempts]
    return {**case, "attempts": attempts, "final_code": trace.code, "elapsed_ms": trace.elapsed_ms}


def test_matches_every_recorded_trace():
    assert len(CASES) == 1014
    for case in CASES:
        assert replay(case) == case


def test_recorded_calls_lie_within_the_bounds():
    for case in CASES:
        jitter = "none" if case["jitter"] is None else "gax"
        bounds = rl.bounds(settings_of(case).replace(jitter=jitter), server_of(case))
        assert bounds.fewest_attempts <= len(case["attempts"]) <= bounds.most_attempts
        assert case["elapsed_ms"] <= bounds.longest_ms


@pytest.mark.parametrize("name", examples())
def test_guide_examples_hold_what_was_recorded(name):
    example = rl.guide(name)
    case = DOCUMENTED[example.recorded]
    assert example.settings.replace(retryable_codes=case["retryable_codes"]) == settings_of(case)
    assert [example.server] == server_of(case)
    assert example.library == [list(attempt.values())[:5] for attempt in case["attempts"]]

    comparison = example.compare(rl.timeline(example.settings, example.server))
    assert comparison.matches_library
    assert comparison.matches_guide == (name != "total_10s" if example.printed else None)


def test_the_misprinted_table_needs_a_higher_cap():
    example = rl.guide("total_10s")
    trace = rl.timeline(example.settings.replace(max_rpc_timeout="6s"), rl.hang())
    assert example.compare(trace).verdict == "Same as the guide. Differs from real gax-java."


def test_printed_lists():
    example = rl.guide("backoff")
    assert example.settings.delays(5) == example.printed_delays
    assert example.settings.wait_ranges(5) == example.printed_wait_ranges
