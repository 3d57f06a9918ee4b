from concurrent.futures import Future

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import retrylab as rl
from tests.fleet.test_storm import CAREFUL
from tests.support import ROOT

GRID = {"queue_limit": [40, 200], "max_attempts": [1, 4]}
WORLD = {"arrival_rate": 80, "duration": "90s", "outage": ("10s", "10s")}


def test_reproduces_all_of_the_aws_experiment():
    path = ROOT / "data" / "recorded" / "aws_backoff_reference.csv"
    reference = pd.read_csv(path, keep_default_na=False)
    base = rl.RetrySettings(
        initial_retry_delay="10ms", retry_delay_multiplier=2, max_retry_delay="2s"
    )
    strategies = {
        "None": rl.RetrySettings(),
        "Exponential": base.replace(jitter="none"),
        "FullJitter": base,
        "EqualJitter": base.replace(jitter="equal"),
        "Decorr": base.replace(jitter="decorrelated", initial_retry_delay="5ms"),
    }
    ours = rl.contention(strategies, range(10, 200, 10), repetitions=100, seed=1).to_frame()
    both = ours.merge(reference, on=["strategy", "clients"], suffixes=("", "_ref"))
    writes = (both.writes - both.calls_mean) / np.hypot(both.writes_se, both.calls_se)
    times = (both.time_ms - both.time_ms_mean) / np.hypot(both.time_ms_se, both.time_ms_se_ref)
    z = np.concatenate([writes, times])
    assert len(z) == 190
    assert np.abs(z).max() < 4.5
    assert np.sqrt(np.mean(z**2)) == pytest.approx(1, abs=0.2)


def test_a_sweep_is_its_storms():
    frame = rl.sweep(CAREFUL, GRID, seeds=2, **WORLD).to_frame()
    assert list(frame.recovered) == [True] * 6 + [False] * 2
    last = rl.storm(CAREFUL, **WORLD, seed=2)
    assert list(frame.iloc[-1][["seed", "amplification"]]) == [2, last.amplification]


def test_dasks_executor_gives_the_same_results():
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, n_workers=1, **loopback) as client:
        with_dask = rl.sweep(CAREFUL, GRID, executor=client.get_executor(), **WORLD)
    assert with_dask == rl.sweep(CAREFUL, GRID, **WORLD)


def test_an_interrupted_sweep_cancels_what_has_not_begun():
    class Interrupted(Future):
        def result(self):
            raise KeyboardInterrupt

    class Waiting(list):
        def submit(self, *_):
            self.append(Interrupted())
            return self[-1]

    with pytest.raises(KeyboardInterrupt):
        rl.sweep(CAREFUL, GRID, executor=(executor := Waiting()), **WORLD)
    assert [future.cancelled() for future in executor] == [True] * 11


def test_a_bad_grid_is_named():
    with pytest.raises(ValueError, match="a name in grid is 'queue'"):
        rl.sweep(CAREFUL, {"queue": [1]}, **WORLD)
    with pytest.raises(ValueError, match="list of values for duration"):
        rl.sweep(CAREFUL, {"duration": "60s"}, arrival_rate=1)


def test_layers_multiply():
    assert rl.layers([CAREFUL] * 3, rl.reply(14, "1ms"), n=5).requests == [4, 16, 64]


def test_layers_with_a_flaky_server_follow_the_geometric_law():
    twice = rl.RetrySettings(max_attempts=2)
    result = rl.layers([twice, twice], rl.flaky(0.5), n=20_000, seed=1)
    assert result.requests == pytest.approx([1.25, 1.875], rel=0.02)
    assert result.success_rate == pytest.approx(15 / 16, abs=0.01)


def test_a_lower_layer_works_on_after_its_caller_has_left():
    impatient = rl.RetrySettings(max_attempts=2, initial_rpc_timeout="1ms", max_rpc_timeout="1ms")
    assert rl.layers([impatient, CAREFUL], rl.hang(), n=1).requests == [2, 8]


def test_too_many_layers_of_retries_are_refused():
    with pytest.raises(ValueError, match="Lower n or max_attempts"):
        rl.layers([CAREFUL] * 15, rl.reply(14))
