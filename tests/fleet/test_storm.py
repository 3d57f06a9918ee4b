import math
import os
import signal
import sys
import threading
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrylab as rl
from tests.fleet.simpy_storm import simpy_storm
from tests.support import any_settings

CAREFUL = rl.RetrySettings(
    initial_retry_delay="100ms",
    retry_delay_multiplier=2,
    max_retry_delay="10s",
    initial_rpc_timeout="1s",
    max_rpc_timeout="1s",
    max_attempts=4,
)
INCIDENT = {"arrival_rate": 80, "duration": "120s", "outage": ("20s", "10s"), "seed": 1}
ONCE = rl.RetrySettings(max_attempts=1)


@given(any_settings(), st.integers(0, 99), st.booleans())
def test_a_fleet_of_one_is_the_timeline(settings, seed, with_idle_brakes):
    trace = rl.timeline(settings, rl.hang(), waits="random", seed=seed)
    world = {"herd": 1, "duration": "1ms", "outage": (0, "20s"), "queue_limit": 10_000}
    world["breaker"] = (10**6, "1s") if with_idle_brakes else None
    result = rl.storm(settings, **world, service_time=0, bucket="1ms", seed=seed)
    starts = np.repeat(np.arange(len(result.column("attempts"))), result.column("attempts"))
    assert list(starts) == [attempt.start_ms for attempt in trace.attempts]
    ends = np.flatnonzero(result.column("failures") + result.column("successes"))
    assert list(ends) == [min(trace.elapsed_ms, 20_000)]


def test_a_long_queue_never_recovers_despite_jitter_and_a_short_one_does():
    world = {"arrival_rate": 80, "duration": "1040s", "outage": ("520s", "10s"), "seed": 2}
    long, short = (rl.storm(CAREFUL, **world, queue_limit=limit) for limit in (200, 40))
    assert long.total("attempts") == pytest.approx(208_000, rel=0.02)
    assert long.total("successes") == pytest.approx(41_600, rel=0.02)
    assert (long.recovery_ms, long.recovered, short.recovered) == (math.inf, False, True)
    assert short.recovery_ms <= 2000


@pytest.mark.parametrize(("later_rate", "recovers"), [(280, False), (165, False), (135, True)])
def test_the_metastable_failure_of_bronson_and_others(later_rate, recovers):
    settings = CAREFUL.replace(max_attempts=2, initial_retry_delay=0)
    server = {"workers": 3, "service_time": "10ms", "queue_limit": 1000, "duration": "300s"}
    rates = [(0, 280), ("100s", later_rate)]
    result = rl.storm(settings, **server, arrival_rate=rates, outage=("30s", "10s"), seed=1)
    frame = result.to_frame().set_index("second")
    assert frame.successes[5:29].mean() == pytest.approx(280, rel=0.05)
    assert frame.attempts[50:99].mean() == pytest.approx(560, rel=0.05)
    assert frame.successes[50:99].mean() < 1
    assert frame.arrivals[101:299].mean() == pytest.approx(later_rate, rel=0.03)
    assert result.recovered == recovers


def test_agrees_with_erlangs_formula_for_a_queue_with_no_limit():
    load, workers = 8, 10
    tail = load**workers / math.factorial(workers) / (1 - load / workers)
    waits = tail / (tail + sum(load**n / math.factorial(n) for n in range(workers)))
    result = rl.storm(ONCE, arrival_rate=80, queue_limit=10**5, duration="5h", seed=1)
    assert result.mean_latency_ms == pytest.approx(100 + 1000 * waits / 20, rel=0.02)
    assert result.column("queue").mean() == pytest.approx(80 * waits / 20, rel=0.1)


@pytest.mark.parametrize("places", [0, 1, 7, 8])
def test_agrees_with_theory_for_a_bounded_queue(places):
    weights = [2.5**n / math.factorial(min(n, 3)) / 3 ** max(n - 3, 0) for n in range(4 + places)]
    result = rl.storm(ONCE, arrival_rate=25, workers=3, queue_limit=places, duration="5h", seed=1)
    assert 1 - result.success_rate == pytest.approx(weights[-1] / sum(weights), rel=0.04)


def test_latency_percentiles():
    result = rl.storm(ONCE, arrival_rate=1000, workers=1000, seed=1)
    for percentile in (50, 95, 99):
        exact = -100 * math.log(1 - percentile / 100)
        assert result.latency_ms(percentile) == pytest.approx(exact, rel=0.04)


@pytest.mark.parametrize("queue", [40, 200])
def test_agrees_with_an_independent_simpy_model(queue):
    same = {"workers": 10, "service": 0.1, "timeout": 1, "attempts": 4, "delay": 0.1}
    theirs, ours = Counter(), Counter()
    for seed in range(4):
        counts = simpy_storm(**same, rate=80, queue=queue, duration=60, outage=(20, 30), seed=seed)
        for (name, _), count in counts.items():
            theirs[name] += count / 4
    for seed in range(40):
        result = rl.storm(
            CAREFUL, **INCIDENT | {"duration": "60s", "seed": seed}, queue_limit=queue
        )
        ours.update({name: result.total(name) / 40 for name in theirs})
    assert dict(ours) == pytest.approx(dict(theirs), rel=0.06, abs=15)


@given(any_settings(), st.data())
def test_every_call_and_every_attempt_is_accounted_for(settings, data):
    settings = settings.replace(max_attempts=settings.max_attempts or 12)
    options = {
        "quota": [None, 30],
        "queue_limit": [0, 5, 100],
        "retry_budget": [None, (10, 0.1)],
        "breaker": [None, (5, "1s")],
        "drop_expired": [False, True],
        "herd": [0, 50],
    }
    world = {name: data.draw(st.sampled_from(values)) for name, values in options.items()}
    world |= {"arrival_rate": 60, "duration": "5s", "outage": ("1s", "2s"), "seed": 1}
    result = rl.storm(settings, **world)
    total = result.to_frame().sum()
    assert total.arrivals == total.successes + total.failures
    assert total.attempts == total.successes + total.timeouts + total.rejections + total.throttled
    assert total.wasted <= total.timeouts
    assert 0 == result.column("queue")[-1] <= result.column("queue").max() <= world["queue_limit"]
    assert result.to_frame().equals(rl.storm(settings, **world).to_frame())


def test_compiled_and_plain_runs_agree(monkeypatch):
    world = INCIDENT | {"duration": "40s", "breaker": (50, "1s"), "retry_budget": (100, 0.5)}
    fast = rl.storm(CAREFUL, **world).to_frame()
    monkeypatch.setattr("retrylab.fleet.storm.compiled", lambda loop, *uses: loop)
    assert rl.storm(CAREFUL, **world).to_frame().equals(fast)


def test_policies_on_one_seed_meet_the_same_arrivals():
    first, second = (rl.storm(s, **INCIDENT).column("arrivals")[:120] for s in (CAREFUL, ONCE))
    assert list(first) == list(second)


@pytest.mark.parametrize(
    "cure", [{"retry_budget": (10, 0.1)}, {"breaker": (20, "5s")}, {"drop_expired": True}]
)
def test_cures(cure):
    assert rl.storm(CAREFUL, **INCIDENT, **cure).recovered
    assert not rl.storm(CAREFUL, **INCIDENT).recovered


def test_recovery_is_to_the_services_own_usual_health():
    slow = {"arrival_rate": 5, "service_time": "700ms", "outage": ("20s", "1s"), "seed": 1}
    result = rl.storm(CAREFUL, **slow, workers=30)
    assert result.amplification > 1.25
    assert result.recovered


def test_the_budget_stops_retries_at_half_as_grpc_does():
    settings = CAREFUL.replace(max_attempts=20)
    result = rl.storm(settings, herd=1, outage=(0, "100s"), retry_budget=(10, 0.1))
    assert result.total("attempts") == 5


def test_an_open_breaker_lets_one_probe_through_for_each_pause():
    result = rl.storm(CAREFUL, **INCIDENT | {"outage": ("20s", "70s")}, breaker=(20, "5s"))
    assert result.column("attempts")[25:85].sum() == 10  # a pause of 5 s, and a timeout of 1 s


def test_the_quota_is_for_each_second():
    result = rl.storm(ONCE, arrival_rate=300, workers=100, quota=100, seed=1)
    assert set(result.column("attempts")[:60] - result.column("throttled")[:60]) == {100}


def test_a_run_that_outgrows_its_arrays_is_still_right():
    result = rl.storm(
        CAREFUL.replace(initial_retry_delay="10min", max_retry_delay="10min"),
        arrival_rate=2000,
        seed=1,
    )
    assert result.total("arrivals") == result.total("successes") + result.total("failures")
    assert len(result.column("attempts")) > 1500


@pytest.mark.skipif(sys.platform == "win32", reason="signals work differently there")
def test_a_long_run_can_be_interrupted():
    rl.storm(CAREFUL, herd=1)
    before = set(threading.enumerate())
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        [timer.start(), rl.storm(CAREFUL, arrival_rate=2000, workers=300, duration="24h")]
    timer.join()
    assert not [t for t in set(threading.enumerate()) - before if "ThreadPool" in t.name]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"arrival_rate": 0}, ValueError, "No calls arrive"),
        ({"arrival_rate": 1e9}, ValueError, "200,000,000 attempts"),
        ({"arrival_rate": 100_000, "duration": "1000s"}, ValueError, "200,000,000 attempts"),
        ({"arrival_rate": [("5s", 1), ("1s", 2)]}, ValueError, "in order"),
        ({"arrival_rate": [5]}, TypeError, "pair"),
        ({"arrival_rate": math.nan}, ValueError, "arrival_rate"),
        ({"duration": "7d"}, ValueError, "Raise bucket"),
        ({"outage": (0, "1000d")}, ValueError, "Raise bucket"),
        ({"breaker": 5}, TypeError, "breaker must be a pair"),
        ({"workers": 0}, ValueError, "workers is 0"),
    ],
)
def test_bad_arguments(arguments, error, cause):
    with pytest.raises(error, match=cause):
        rl.storm(CAREFUL, **{"arrival_rate": 80} | arguments)


def test_a_loop_in_which_time_stands_still_is_refused():
    with pytest.raises(ValueError, match="max_attempts"):
        rl.storm(rl.RetrySettings(total_timeout="1s"), herd=20, queue_limit=0)
