import sys
import time
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrylab as rl
from tests.events.test_policy import P, any_policy, fails

RETRYING = P.gen2(retry=True)


def succeeds(event):
    pass


def test_with_retry_off_the_log_hides_the_loss():
    run = rl.deliver(fails, P.gen2())
    [row] = run.deliveries.to_dict("records")
    assert (row["result"], row["logged_status"], row["error"]) == (
        "error",
        200,
        "KeyError: 'always'",
    )
    assert run.lost == 1
    assert run.errors[0].__traceback__.tb_next.tb_frame.f_code is fails.__code__


@pytest.mark.parametrize("inside", [False, True])
def test_an_outage_and_the_recovery(inside):
    outage = rl.Outage("5s", "1min")
    handler = (lambda event: outage.check()) if inside else succeeds
    run = rl.deliver(handler, RETRYING, 2, over="20s", outage=None if inside else outage)
    assert run.deliveries[["event_id", "number", "start_ms", "result"]].to_numpy().tolist() == [
        ["1", 1, 0, "ok"],
        ["2", 1, 10_000, "error"],
        ["2", 2, 20_000, "error"],
        ["2", 3, 40_000, "error"],
        ["2", 4, 80_000, "ok"],
    ]
    assert (run.recovery_ms, run.lost, run.duplicates) == (15_000, 0, 0)


def test_the_longest_outage_survived_is_exact():
    longest = rl.deliver(succeeds, RETRYING).longest_outage_ms
    lost = [rl.deliver(succeeds, RETRYING, outage=(0, f"{longest + n}ms")).lost for n in (0, 1)]
    assert lost == [0, 1]


def test_a_function_that_cannot_start_never_reaches_its_guard():
    run = rl.deliver(rl.discard_older_than("1min")(succeeds), RETRYING, cannot_start=(0, "2d"))
    assert (run.invocations, set(run.deliveries.result)) == (149, {"not_started"})


def test_a_late_handler_overlaps_its_own_redelivery():
    story = []

    def slow(event):
        story.append(f"start {event.delivery_attempt}")
        time.sleep(25)
        story.append(f"end {event.delivery_attempt}")

    run = rl.deliver(slow, P.subscription(min_backoff="10s", max_delivery_attempts=5))
    assert story[:4] == ["start 1", "start 2", "end 1", "end 2"]
    assert run.history(0)[0] == (1, 0, 10_000, "timeout", 504, 25_000)
    assert (run.fates, run.duplicates, run.lost) == ("1 dead-lettered", 4, 0)
    assert list(run.deliveries.worked_until_ms - run.deliveries.start_ms) == [25_000] * 5


def test_finishing_just_at_the_deadline_counts():
    run = rl.deliver(lambda event: [time.sleep(5), time.sleep(5)], P.subscription())
    assert run.history(0) == [(1, 0, 10_000, "ok", 200, 10_000)]


@pytest.mark.parametrize(("lease", "fates"), [(0, "1 dead-lettered"), ("1h", "1 acknowledged")])
def test_a_job_longer_than_any_deadline_needs_its_lease_extended(lease, fates):
    policy = P.subscription(
        push=False, ack_deadline="600s", max_delivery_attempts=5, extend_lease=lease
    )
    assert rl.deliver(lambda event: time.sleep(700), policy).fates == fates


def test_a_handler_that_never_returns_is_stopped_even_if_it_swallows_everything():
    def stubborn(event):
        while True:
            try:  # noqa: SIM105
                time.sleep(30)
            except BaseException:
                pass

    run = rl.deliver(stubborn, P.gen2())
    assert (run.fates, run.lost) == ("1 dropped", 1)


def test_a_crash_can_come_before_between_or_after_the_steps():
    steps = {}

    def two_steps(event):
        done = steps.setdefault(event.id, [])
        done.append("first")
        time.sleep(1)
        done.append("second")

    policy = P.gen2().assuming(reruns_crashes=False)
    run = rl.deliver(two_steps, policy, 60, crash_rate=1, seed=1)
    assert {len(steps.get(id, [])) for id in run.outcomes.event_id} == {0, 1, 2}
    assert (run.fates, set(run.deliveries.result)) == ("60 dropped", {"crash"})


def test_a_lost_acknowledgement_is_noticed_at_the_deadline_even_with_retry_off():
    run = rl.deliver(succeeds, P.gen2(), 2000, lost_ack_rate=0.2, seed=1)
    lost = run.deliveries.query("result == 'ack_lost'")
    assert set(lost.end_ms - lost.start_ms) == {60_000}
    assert run.duplicates == len(lost) == pytest.approx(500, abs=80)


def test_the_crash_rate_is_a_share_of_deliveries():
    run = rl.deliver(succeeds, RETRYING, 2000, crash_rate=0.2, seed=1)
    assert (run.deliveries.result == "crash").mean() == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize(("push", "noticed_ms"), [(True, 0), (False, 10_000)])
def test_a_crash_breaks_a_push_at_once_and_a_pull_only_at_its_deadline(push, noticed_ms):
    policy = P.subscription(push=push, max_delivery_attempts=5)
    assert rl.deliver(succeeds, policy, crash_rate=1).history(0)[0].end_ms == noticed_ms
    assert rl.deliver(succeeds, policy).history(0)[0].end_ms == 0


def test_with_retry_on_the_log_shows_the_failure():
    assert set(rl.deliver(fails, RETRYING).deliveries.logged_status) == {500}


def test_the_window_runs_from_each_events_own_publication():
    outcomes = rl.deliver(fails, RETRYING, 2, over="10h").outcomes
    assert list(outcomes.deliveries) == [149, 149]
    assert list(outcomes.settled_ms - outcomes.published_ms) == [86_400_000] * 2


@pytest.mark.parametrize(("lost_ack_rate", "fates"), [(0, "1 acknowledged"), (1, "1 expired")])
def test_a_discard_is_an_acknowledgement_like_any_other(lost_ack_rate, fates):
    handler = rl.discard_on(KeyError)(fails)
    assert rl.deliver(handler, RETRYING, lost_ack_rate=lost_ack_rate).fates == fates


def test_an_outage_includes_its_start_and_not_its_end():
    outage = rl.Outage("10s", "20s")
    run = rl.deliver(lambda event: outage.check(), P.gen2(), 4, over="40s")
    assert list(run.deliveries.result) == ["ok", "error", "error", "ok"]
    assert repr(outage) == "Outage('10s', '20s')"


def test_sys_exit_is_a_crash():
    run = rl.deliver(lambda event: sys.exit(1), P.subscription(max_delivery_attempts=5))
    assert set(run.deliveries.result) == {"crash"}


def test_dead_letters_are_new_messages_that_can_be_replayed():
    published = datetime(2030, 5, 6, tzinfo=UTC)
    event = rl.Event("a", data=[1], time=published, attributes={"k": "v"})
    policy = P.subscription(min_backoff="10s", max_delivery_attempts=5)
    [letter] = rl.deliver(fails, policy, [event]).dead_letters
    assert (letter.id, letter.data) == ("dead-1", [1])
    assert letter.time == published + timedelta(seconds=150)
    assert letter.attributes == {
        "k": "v",
        "CloudPubSubDeadLetterSourceDeliveryCount": "5",
        "CloudPubSubDeadLetterSourceSubscription": "events",
        "CloudPubSubDeadLetterSourceSubscriptionProject": "retrylab",
        "CloudPubSubDeadLetterSourceTopicPublishTime": "2030-05-06T00:00:00.000Z",
    }
    seen = []
    rl.deliver(lambda event: seen.append(datetime.now(UTC)), policy, [letter])
    assert seen == [letter.time]


@pytest.mark.parametrize("data", [{"n": 1}, {"n": 1, "items": [1]}])
def test_each_delivery_gets_a_fresh_event(data):
    def vandal(event):
        assert (event.data, event.attributes, event.id) == (data, {}, "a")
        event.data.get("items", []).clear()
        event.data["n"], event.attributes["k"], event.id = 2, "v", "b"
        raise KeyError

    run = rl.deliver(vandal, P.subscription(max_delivery_attempts=5), rl.Event("a", data=data))
    assert [type(error) for error in run.errors] == [KeyError]


def test_attempts_are_counted_only_under_a_dead_letter_policy():
    seen = []
    for limit in (None, 5):
        policy = P.subscription(max_delivery_attempts=limit)
        rl.deliver(lambda event: seen.append(event.delivery_attempt), policy, outage=(0, "1ms"))
    assert seen == [0, 2]


@given(any_policy(), st.sampled_from([0, 5, 12, 120]), st.data())
def test_each_event_ends_in_exactly_one_outcome(policy, seconds, data):
    def handler(event):
        time.sleep(seconds)
        assert event.id != "2"

    rates, spans = st.sampled_from([0, 0.3, 1]), st.sampled_from([0, "30s", "20min"])
    faults = {name: data.draw(rates) for name in ("crash_rate", "lost_ack_rate")}
    faults |= {name: ("5s", data.draw(spans)) for name in ("outage", "cannot_start")}
    run, again = (rl.deliver(handler, policy, 3, over="30s", seed=1, **faults) for _ in range(2))
    assert (run.rows == again.rows).all()
    for index, event in enumerate(run.outcomes.itertuples()):
        history = run.history(index)
        assert [delivery.number for delivery in history] == list(range(1, event.deliveries + 1))
        assert [d.number for d in history if d.result == "ok"] == (
            [event.deliveries] if event.outcome == "acknowledged" else []
        )
        assert event.outcome in ("acknowledged", "dropped", "expired", "dead_lettered")
        assert (event.outcome == "dropped") <= (not policy.retry)
        assert event.deliveries <= (policy.dead_letters_after or 10**6)
        assert history[-1].start_ms <= event.published_ms + policy.window_ms
        assert all(a.end_ms < b.start_ms for a, b in zip(history, history[1:], strict=False))  # noqa: RUF007


def test_a_run_on_course_to_be_huge_is_refused_early():
    calls = []

    def counted(event):
        calls.append(None)
        raise KeyError

    with pytest.raises(ValueError, match=r"about 60,480,000 deliveries.*raise max_deliveries"):
        rl.deliver(counted, P.gen1(retry=True, legacy=True), 1000)
    assert len(calls) <= 100_000


def test_a_known_outage_is_not_taken_for_an_endless_one(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    run = rl.deliver(succeeds, P.gen1(retry=True, legacy=True), 1000, outage=(0, "6000s"))
    assert run.invocations == 601_000
    assert "deliveries" in capsys.readouterr().err  # the progress bar


def test_a_flood_of_distinct_errors_is_not_all_kept():
    def unique(event):
        raise KeyError(event.id)

    run = rl.deliver(unique, P.gen2(), 1000)
    assert len(run.errors) == 201
    assert list(run.deliveries.error[[0, 999]]) == ["KeyError: '1'", "KeyError"]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"events": 0}, ValueError, "events is 0"),
        ({"events": 10**9}, ValueError, "5,000,000"),
        ({"events": [{"id": "1"}]}, TypeError, "each of events must be"),
        ({"events": [rl.Event("a"), rl.Event("a")]}, ValueError, "'a' 2 times"),
        ({"events": rl.Event("a", time=datetime(2030, 1, 1))}, ValueError, "no time zone"),
        ({"events": rl.Event("a", data=lambda: 0)}, TypeError, "cannot be sent"),
        ({"outage": "6h"}, TypeError, r"\(start, length\)"),
        ({"crash_rate": 5}, ValueError, "crash_rate is 5"),
        ({"policy": P.gen2}, TypeError, "policy must be"),
    ],
)
def test_bad_arguments(arguments, error, cause):
    with pytest.raises(error, match=cause):
        rl.deliver(**{"handler": succeeds, "policy": RETRYING} | arguments)


@pytest.mark.parametrize(
    ("handler", "fault", "logged"),
    [
        (succeeds, {"crash_rate": 1}, ("crash", 500, "")),
        (lambda event: sys.exit(3), {}, ("crash", 500, "SystemExit: 3")),
        (succeeds, {"cannot_start": (0, "1s")}, ("not_started", 500, "")),
        (
            succeeds,
            {"outage": (0, "1s")},
            ("error", 500, "ConnectionError: the dependency is down"),
        ),
    ],
)
def test_what_each_fault_leaves_in_the_log(handler, fault, logged):
    first = rl.deliver(handler, RETRYING, **fault).deliveries.fillna("").iloc[0]
    assert (first.result, first.logged_status, first.error) == logged


@pytest.mark.parametrize(("seconds", "completions"), [(5, 1), (5.001, 0)])
def test_a_late_handler_may_finish_just_as_its_overrun_ends(seconds, completions):
    policy = P.gen2(timeout="60s").assuming(overrun="10s")
    run = rl.deliver(lambda event: [time.sleep(65), time.sleep(seconds)], policy)
    assert run.outcomes.completions[0] == completions


def test_one_crash_does_not_make_the_next_delivery_likelier_to_crash():
    effect = rl.effect(lambda: None)
    run = rl.deliver(lambda event: effect(), RETRYING, 4000, crash_rate=0.1, seed=1)
    assert (run.deliveries.result == "crash").mean() == pytest.approx(0.1, abs=0.015)


def test_a_rate_is_at_most_one():
    for rate in ("crash_rate", "lost_ack_rate"):
        with pytest.raises(ValueError, match=f"{rate} is 1.5"):
            rl.deliver(succeeds, RETRYING, **{rate: 1.5})
