import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrylab as rl
from retrylab.events.schedule import poison

P = rl.EventPolicy


def fails(event):
    raise KeyError("always")


def starts(policy, **options):
    return list(rl.deliver(fails, policy, **options).deliveries.start_ms)


@st.composite
def any_policy(draw):
    seconds = st.sampled_from(["10s", "15s", "100s"])
    policy = draw(
        st.builds(P.gen2, retry=st.booleans(), timeout=seconds)
        | st.builds(
            P.subscription,
            min_backoff=st.sampled_from([None, 0, "1s", "10s"]),
            max_backoff=st.sampled_from([None, "10s", "600s"]),
            ack_deadline=seconds,
            retention=st.just("10min"),
            max_delivery_attempts=st.sampled_from([None, 5, 30]),
            dead_letter_permitted=st.booleans(),
            push=st.booleans(),
        )
    )
    return policy.assuming(
        immediate="2s",
        multiplier=draw(st.sampled_from([1.25, 2])),
        push_backoff=draw(st.sampled_from(["larger", "added", "none"])),
        delivers_at_expiry=draw(st.booleans()),
        overrun=draw(st.sampled_from([0, "1min"])),
    )


@pytest.mark.parametrize(
    ("policy", "invocations", "outcome"),
    [
        (P.gen1(), 1, "dropped"),
        (P.gen2(), 1, "dropped"),
        (P.gen2(retry=True), 149, "expired"),
        (P.gen1(retry=True), 1013, "expired"),
        (P.gen1(retry=True, legacy=True), 60_480, "expired"),
        (P.gen1(retry=True, legacy=True).assuming(delivers_at_expiry=True), 60_481, "expired"),
        (P.gen2(retry=True).assuming(multiplier=1.25), 159, "expired"),
        (P.subscription(min_backoff="10s", retention="10min"), 6, "expired"),
        (
            P.subscription(min_backoff="10s", retention="1h").assuming(multiplier=1.25),
            21,
            "expired",
        ),
        (P.subscription(push=False, retention="10min"), 6000, "expired"),
        (P.subscription(max_delivery_attempts=0), 5, "dead_lettered"),
        (P.subscription(max_delivery_attempts=100), 100, "dead_lettered"),
        (
            P.subscription(min_backoff="10s", max_delivery_attempts=5, dead_letter_permitted=False),
            1013,
            "expired",
        ),
    ],
    ids=str,
)
def test_what_a_poison_event_costs(policy, invocations, outcome):
    run = rl.deliver(fails, policy)
    assert (run.invocations, list(run.outcomes.outcome)) == (invocations, [outcome])
    assert (poison(policy).deliveries, poison(policy).outcome) == (invocations, outcome)


@given(any_policy())
def test_the_derived_fate_is_the_simulated_one(policy):
    run = rl.deliver(fails, policy)
    last = run.history(0)[-1]
    assert poison(policy) == (run.invocations, last.start_ms, run.outcomes.outcome[0])


def test_an_empty_retry_policy_is_not_an_absent_one():
    limit = {"max_delivery_attempts": 5, "push": False}
    assert starts(P.subscription(**limit)) == [0, 100, 200, 300, 400]
    assert starts(P.subscription(max_backoff="600s", **limit)) == [
        0,
        10_000,
        30_000,
        70_000,
        150_000,
    ]


@pytest.mark.parametrize(
    ("combined", "times"),
    [("larger", [0, 300, 600, 1000, 1800]), ("added", [0, 400, 900, 1600, 2700])],
)
def test_push_backoff(combined, times):
    policy = P.subscription(min_backoff="300ms", max_backoff="300ms", max_delivery_attempts=5)
    assert starts(policy.assuming(push_backoff=combined)) == times


def test_push_backoff_is_shared_and_eases_with_successes():
    def first_twelve_and_last_fail_once(event):
        assert event.delivery_attempt > 1 or 12 < int(event.id) < 40

    policy = P.subscription(max_delivery_attempts=5)
    run = rl.deliver(first_twelve_and_last_fail_once, policy, 40)
    assert [run.history(i)[1].start_ms for i in (0, 1, 11, 39)] == [100, 200, 60_000, 100]


def test_each_success_halves_the_push_backoff():
    def all_but_the_fifth_fail_once(event):
        assert event.delivery_attempt > 1 or event.id == "5"

    run = rl.deliver(all_but_the_fifth_fail_once, P.subscription(max_delivery_attempts=5), 6)
    assert [run.history(i)[1].start_ms for i in (3, 5)] == [800, 800]


def test_jitter_is_seeded_and_stays_in_range():
    policy = P.gen2(retry=True).assuming(jitter="grpc")
    first = starts(policy, seed=1)
    assert first == starts(policy, seed=1) != starts(policy, seed=2)
    assert 8000 <= first[1] <= 12_000
    assert len(set(starts(policy, events=2, seed=1))) > 1.9 * len(first)  # each draws its own


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"retention": "9min"}, "retention .* at least 10min"),
        ({"retention": "32d"}, "retention .* at most 31d"),
        ({"ack_deadline": "9s"}, "ack_deadline .* at least 10s"),
        ({"ack_deadline": "900s"}, "ack_deadline .* at most 10min"),
        ({"min_backoff": "601s"}, "min_backoff .* at most 10min"),
        ({"max_backoff": "5s"}, r"below min_backoff \(10,000 ms, the default\)"),
        ({"max_delivery_attempts": 4}, "from 5 to 100"),
        ({"max_delivery_attempts": 101}, "from 5 to 100"),
        ({"extend_lease": "1h"}, "needs push=False"),
    ],
)
def test_refuses_what_pubsub_refuses(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        P.subscription(**arguments)


def test_retry_must_be_true_or_false():
    with pytest.raises(TypeError, match="retry must be a bool"):
        P.gen2(retry="false")


@given(any_policy())
def test_repr_rebuilds_it(policy):
    assert eval(f"rl.{policy!r}") == policy == policy.replace()


def test_a_result_lists_the_assumptions_that_it_rests_on():
    assert rl.deliver(fails, P.gen2()).assumptions == []
    assert rl.deliver(fails, P.gen2(retry=True).assuming(multiplier=3)).assumptions == [
        "the wait grows 3-fold, with no jitter",
        "a delivery due just at expiry is not made",
    ]
