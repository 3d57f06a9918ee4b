"""Lessons 08, 09 and 10."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import retrylab as rl

from ...core.checks import instance
from ...core.durations import roughly
from ...events.schedule import poison
from . import call, expect, given, require

if TYPE_CHECKING:
    from ...events.run import Run

_RETRYING = rl.EventPolicy.gen2(retry=True)


def _deliver(*arguments: Any, **options: Any) -> "Run":
    return rl.deliver(*arguments, seed=1, **options)


def _as_policy(answer: object) -> rl.EventPolicy:
    return instance("The answer", answer, rl.EventPolicy)


def _with_save(answer: Any, save: Callable[[Any], None], last: str = "event") -> Any:
    return given(save, answer, f"(save, {last})")


def _database(down_for: str) -> tuple[Callable[[Any], None], list[Any]]:
    """A `save` that fails for a while, refuses an order with no amount, and keeps the rest."""
    outage, saved = rl.Outage(0, down_for), []

    def save(order: Any) -> None:
        if "amount" not in order:
            raise ValueError("an order needs an amount")
        outage.check()
        saved.append(order)

    return save, saved


def _orders(*data: dict[str, int]) -> list[rl.Event]:
    return [rl.Event(str(number), data=order) for number, order in enumerate(data)]


def _raised(run: "Run") -> str:
    return f" It raised {run.errors[0]!r}." if run.errors else ""


def count_deliveries(answer: Any) -> str:
    for window, shortest, longest, hint in [
        (600, 10, 600, "The first delivery comes at once, and the first wait is the shortest."),
        (86_400, 10, 600, "The wait doubles only up to the longest."),
        (600, 10, 10, "A delivery due exactly when the window ends is not made."),
        (604_800, 60, 300, "Stop when the next delivery would fall outside the window."),
    ]:
        policy = rl.EventPolicy.subscription(
            min_backoff=f"{shortest}s",
            max_backoff=f"{longest}s",
            retention=f"{window}s",
            push=False,
        )
        expect(answer, (window, shortest, longest), poison(policy).deliveries, hint)
    return "After the first few, it is simply one delivery for each longest wait."


def the_swallowed_error(answer: Any) -> str:
    for down_for in ("0s", "1min", "5h"):
        save, saved = _database(down_for)
        run = _deliver(_with_save(answer, save), _RETRYING, _orders({"amount": 5}, {"amount": 7}))
        require(
            not run.duplicates, "The handler outlives its timeout. Leave waiting to the platform."
        )
        require(
            len(saved) == 2,
            f"With the database down for {down_for}, {len(saved)} of 2 orders were saved. "
            "Returning tells the platform that the work is done.",
        )
    return "Log it if you like, but raise it: an exception is how a handler asks for a retry."


def survive_the_weekend(answer: Any) -> str:
    policy = _as_policy(answer)
    require(policy.kind != "subscription", "Use gen1 or gen2. Subscriptions come in lesson 10.")
    for length in ("1h", "64h"):
        run = _deliver(lambda event: None, policy, outage=(0, length))
        hint = "How long is each generation's window?" if policy.retry else "What is the default?"
        require(not run.lost, f"An outage of {length} loses the event: {run.fates}. {hint}")
        require(run.invocations < 1000, f"That is {run.invocations:,} invocations for one event.")
    return "Only the first generation's window is long enough, and only with retry on."


def sort_the_errors(answer: Any) -> str:
    save, saved = _database("1h")
    run = _deliver(_with_save(answer, save), _RETRYING, _orders({"amount": 5}, {"note": 1}))
    require(saved, "The good order is lost. A ConnectionError must still be raised, to be retried.")
    made = run.messages[1].made
    require(made == 1, f"The bad order is delivered {made:,} times. Logging is not acknowledging.")
    return "The bad order is tried once, and the good one waits for the database."


def write_the_age_guard(answer: Any) -> str:
    for down_for, should_save in (("0s", True), ("45min", True), ("3h", False)):
        save, saved = _database(down_for)
        run = _deliver(_with_save(answer, save), _RETRYING, _orders({"amount": 5}))
        slips = [error for error in run.errors if not isinstance(error, ConnectionError)]
        require(not slips, f"The handler raised {next(iter(slips), None)!r}.")
        if should_save:
            require(saved, f"An outage of {down_for} loses the order. Is the limit one hour?")
        else:
            stopped = roughly(run.log.settled_ms[0])
            require(
                not saved and run.log.settled_ms[0] <= 70 * 60_000,
                f"The event is retried for {stopped}. Check its age first, and return, not raise.",
            )
    return "It rides out a short outage, and gives up on a long one soon after the hour."


def choose_the_age_limit(answer: Any) -> str:
    def run_through(outage: rl.Outage) -> "Run":
        return _deliver(rl.discard_older_than(answer)(lambda event: outage.check()), _RETRYING)

    require(
        not run_through(rl.Outage(0, "30min")).lost,
        "The event is discarded. It has to last until the first delivery after the outage.",
    )
    wasted = run_through(rl.Outage(0, "2d")).invocations
    require(wasted <= 10, f"A poison event costs {wasted:,} invocations. Lower the limit.")
    return "The limit must cover the outage and the wait that is under way when it ends."


def answer_the_push(answer: Any) -> str:
    policy = rl.EventPolicy.subscription(min_backoff="10s", retention="1h")
    save, saved = _database("5min")
    handler = _with_save(answer, save, "request")
    run = _deliver(handler, policy, _orders({"amount": 5}, {"note": 1}), signature="http")
    good, bad = run.history(0), run.history(1)
    require(
        saved, f"The good order is not saved. Answer 5xx while the database is down.{_raised(run)}"
    )
    require(len(saved) == 1, f"Pub/Sub takes {good[-1].logged_status} for a failure, and resends.")
    require(
        len(bad) == 1,
        f"The bad order comes back: to Pub/Sub, {bad[0].logged_status} means try again.",
    )
    return "To Pub/Sub there are only two answers: acknowledge, and everything else."


def tune_the_subscription(answer: Any) -> str:
    policy = _as_policy(answer)
    require(policy.kind == "subscription", "Use rl.EventPolicy.subscription.")
    run = _deliver(lambda event: time.sleep(45), policy.replace(retention="10min"))
    require(
        run.invocations == 1, "A healthy 45 s job is delivered again. How long does Pub/Sub wait?"
    )
    fate = poison(policy)
    require(fate.outcome == "dead_lettered", f"A poison event ends as {fate.outcome}, and is lost.")
    lasts = roughly(fate.last_delivery_ms)
    require(
        fate.last_delivery_ms >= 3_600_000,
        f"Events are dead-lettered after {lasts}, inside the outage. Add attempts or backoff.",
    )
    require(
        fate.deliveries <= 15, f"A poison event costs {fate.deliveries} deliveries. Wait longer."
    )
    return f"A poison event is set aside after {fate.deliveries} deliveries and {lasts}."


def replay_without_doubles(answer: Any) -> str:
    def broken(event: rl.Event) -> None:
        raise KeyError("currency")

    require(callable(answer), "Pass a function of the event.")
    orders = [rl.Event(f"m{n}", data={"order": n // 2, "amount": 5}) for n in (2, 4, 6)]
    policy = rl.EventPolicy.subscription(max_delivery_attempts=5)
    letters = _deliver(broken, policy, orders).dead_letters
    keys = [call(answer, event) for event in (*orders, *letters)]
    require(
        keys[:3] == keys[3:],
        "An order and its dead letter get different keys. What stays the same?",
    )
    require(keys[0] != keys[1] != keys[2], "Different orders get the same key.")
    return "A dead letter has a new id, so only something in the data identifies the work."
