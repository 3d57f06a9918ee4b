import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrylab as rl
from retrylab.rpc import sampling
from tests.support import FIVE_SECONDS, any_server, any_settings

N = 400_000


def assert_share(measured, exact):
    assert measured == pytest.approx(exact, abs=4 * math.sqrt(exact * (1 - exact) / N))


@pytest.mark.parametrize(("jitter", "exact"), [("full", 0.9356125), ("gax", 0.938125)])
def test_chance_of_the_third_attempt(jitter, exact):
    first, second = (range(low, high + 1) for low, high in ranges(jitter, 2))
    assert sum(4500 + a + b < 5000 for a in first for b in second) / 80_000 == exact
    calls = rl.sample(FIVE_SECONDS.replace(jitter=jitter), rl.hang(), n=N, seed=1)
    assert_share(calls.chance_of_attempt(3).value, exact)


def ranges(jitter, n):
    return FIVE_SECONDS.replace(jitter=jitter).wait_ranges(n)


def test_success_and_attempts_follow_the_geometric_law():
    calls = rl.sample(rl.RetrySettings(max_attempts=4), rl.flaky(0.6, "10ms"), n=N, seed=2)
    assert_share(calls.success_rate.value, 1 - 0.6**4)
    assert calls.mean_attempts.value == pytest.approx((1 - 0.6**4) / 0.4, abs=0.01)


def test_latency_is_exponential_and_cut_by_the_timeout():
    settings = rl.RetrySettings(max_attempts=1, total_timeout="1s")
    calls = rl.sample(settings, rl.flaky(0, "400ms"), n=N, seed=3)
    assert_share(calls.success_rate.value, 1 - math.exp(-1000.5 / 400))
    assert calls.latency_ms(50).value == pytest.approx(400 * math.log(2), abs=3)
    assert calls.latency_ms(99).value == 1000


@pytest.mark.parametrize("jitter", ["full", "gax", "equal", "grpc", "decorrelated"])
def test_every_wait_in_the_range_is_equally_likely(jitter):
    settings = rl.RetrySettings(
        initial_retry_delay="10ms", max_retry_delay="1s", max_attempts=2, jitter=jitter
    )
    [(low, high)] = settings.wait_ranges(1)
    waits = rl.sample(settings, rl.reply(14), n=N, seed=4).elapsed_ms
    values, counts = np.unique(waits, return_counts=True)
    assert list(values) == list(range(low, high + 1))
    for count in counts:
        assert_share(count / N, 1 / len(values))


def test_confidence_intervals_cover_the_truth_about_95_times_in_100():
    covered = np.zeros(3)
    for seed in range(600):
        calls = rl.sample(rl.RetrySettings(max_attempts=2), rl.flaky(0.5), n=300, seed=seed)
        timed = rl.sample(rl.RetrySettings(), rl.flaky(0, "10s"), n=300, seed=seed)
        estimates = calls.success_rate, calls.mean_attempts, timed.latency_ms(90)
        truths = 0.75, 1.5, 10_000 * math.log(10)
        covered += [e.low <= truth <= e.high for e, truth in zip(estimates, truths, strict=True)]
    assert covered / 600 == pytest.approx([0.95] * 3, abs=0.03)


def test_a_small_sample_claims_little():
    calls = rl.sample(FIVE_SECONDS, rl.reply("OK", "5ms"), n=10)
    assert calls.success_rate == pytest.approx((1, 0.7225, 1), abs=1e-4)
    assert calls.latency_ms(99) == (5, 5, math.inf)


@given(any_settings(), any_server(), st.integers(0, 99))
def test_the_first_compiled_call_is_the_plain_timeline(settings, server, seed):
    trace = rl.timeline(settings, server, waits="random", seed=seed)
    first = rl.sample(settings, server, n=2, seed=seed).to_frame().astype(object).iloc[0]
    code = first.code if isinstance(first.code, str) else None
    assert (first.attempts, first.elapsed_ms) == (len(trace.attempts), trace.elapsed_ms)
    assert code == trace.code


@given(any_settings(), any_server(), st.integers(0, 99))
def test_compiled_and_plain_loops_agree_whatever_the_batch_size(settings, server, seed):
    fast = rl.sample(settings, server, n=20, seed=seed).to_frame()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampling, "compiled", lambda loop, *uses: loop)
        patch.setattr(sampling, "_BATCH", 7)
        assert rl.sample(settings, server, n=20, seed=seed).to_frame().equals(fast)


def test_seeds():
    def run(seed):
        return rl.sample(FIVE_SECONDS, rl.flaky(0.8, "400ms"), n=100, seed=seed)

    unseeded = run(None)
    assert run(unseeded.seed).to_frame().equals(unseeded.to_frame())
    assert not run(1).to_frame().equals(run(2).to_frame())


def test_calls_that_never_end_are_counted():
    calls = rl.sample(rl.RetrySettings(max_attempts=2), [rl.flaky(0.3), rl.hang()], n=N, seed=5)
    assert_share(calls.never_ending / N, 0.3)
    assert calls.latency_ms(95).value == math.inf
    assert "Never ending" in repr(calls)


@given(any_settings(), any_server(), st.sampled_from(["attempts", "elapsed_ms"]))
def test_each_call_that_ends_is_in_one_bin(settings, server, of):
    calls = rl.sample(settings, server, n=50, seed=1)
    frame, bins = calls.to_frame().dropna(), calls.histogram(of, 20)
    assert sum(share for *_, share in bins) == pytest.approx(len(frame) / 50)
    for low, high, succeeded, share in bins:
        assert (frame[of].between(low, high) & ((frame.code == "OK") == succeeded)).sum() == round(
            share * 50
        )


def test_ten_million_calls_run_and_larger_jobs_are_refused():
    assert len(rl.sample(FIVE_SECONDS, rl.reply("OK"), n=10_000_000)) == 10_000_000
    with pytest.raises(ValueError, match=r"^n is .* from 1 to 20,000,000"):
        rl.sample(FIVE_SECONDS, rl.hang(), n=20_000_001)
    with pytest.raises(ValueError, match="Lower n or max_attempts"):
        rl.sample(rl.RetrySettings(max_attempts=100_000), rl.reply(14), n=1_000_000)
