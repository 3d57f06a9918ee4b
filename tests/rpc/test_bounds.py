import math
from dataclasses import astuple

import pytest
from hypothesis import given, settings

import retrylab as rl
from retrylab.core import rule as r
from retrylab.rpc.servers import FOREVER, outcome
from tests.support import FIVE_SECONDS, any_server, any_settings


def every_ending(rule, script):
    """(attempts, elapsed) of every possible call, found by trying every wait."""
    plans = {r.first_attempt(rule)}
    while plans:
        following = set()
        for plan in plans:
            answer = script[min(plan.number, len(script)) - 1]
            code, duration = outcome(answer.code.number, answer.latency_ms, plan.timeout)
            end = math.inf if duration == FOREVER else plan.start + duration
            if end == math.inf or r.stop_after(rule, plan, code):
                yield plan.number, end
                continue
            for wait in range(r.jittered_wait(rule, plan, 0), r.jittered_wait(rule, plan, 1) + 1):
                retry = r.next_attempt(rule, plan, end, wait)
                if r.too_late(rule, retry.start):
                    yield plan.number, end
                else:
                    following.add(retry)
        plans = following


@settings(max_examples=600)
@given(any_settings(scale=2), any_server(scale=2, flaky=False))
def test_equal_to_trying_every_wait(settings, server):
    attempts, elapsed = zip(*every_ending(settings.rule, server), strict=True)
    assert astuple(rl.bounds(settings, server)) == (min(attempts), max(attempts), max(elapsed))


def test_the_timeline_without_jitter_is_not_the_worst_case():
    assert rl.timeline(FIVE_SECONDS, rl.hang()).elapsed_ms == 4700
    assert astuple(rl.bounds(FIVE_SECONDS, rl.hang())) == (2, 3, 5000)


def test_without_an_rpc_timeout_a_call_can_overrun_the_total():
    settings = FIVE_SECONDS.replace(initial_rpc_timeout=0)
    assert rl.bounds(settings, rl.reply(14, "2400ms")).longest_ms == 4999 + 2400


def test_counts_far_past_what_a_timeline_would_play():
    bounds = rl.bounds(FIVE_SECONDS.replace(total_timeout="24h"), rl.reply(14))
    assert astuple(bounds) == (172_801, 86_400_000, 86_399_999)


def test_endless_calls():
    spinning = rl.bounds(FIVE_SECONDS.replace(jitter="gax"), rl.reply(14))
    assert repr(spinning) == "Attempts: 11 to endless. Longest call: 4,999 ms."
    hanging = rl.bounds(rl.RetrySettings(), rl.hang())
    assert repr(hanging) == "Attempts: 1. Longest call: for ever."


def test_a_flaky_server_is_sent_to_sample():
    with pytest.raises(ValueError, match=r"rl\.sample"):
        rl.bounds(FIVE_SECONDS, rl.flaky(0.5))
