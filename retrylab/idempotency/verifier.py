"""Search every schedule of faults and overlaps for one that breaks a handler.

The search is stateless: each schedule runs the handler afresh, following a list of choices. It
tries all schedules with no fault, then with one, and so on, so the first failure is a simplest one.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from inspect import isawaitable
from typing import Any

from ..core.checks import instance, whole_number
from ..core.durations import Duration, roughly, to_ms
from ..core.quiet import quietly
from ..core.running import stray_steps
from ..core.words import counted
from ..events.event import ACKNOWLEDGING_STATUSES, Event
from ..events.handlers import Handler, adapt
from ..events.publishing import publish
from ..progress import progress
from ..virtual.clock import Process
from ..virtual.event_loop import outside_asyncio
from ..virtual.patches import patched
from .exactly_once import ExactlyOnce, World, observe
from .schedule import MOST_STEPS, Diverged, Schedule, Subject
from .verdict import Verdict

Hook = Callable[[], Any] | None
ORDER = Event("event-1", data={"order": 17, "amount": 40})
_MOST_ENDLESS = 20  # they are slow, and one is enough to rule out "holds"
_ANOTHER_TIME = timedelta(days=397, hours=1, minutes=1)


def verify(
    handler: Handler,
    rule: Callable[[], bool] | None = None,
    *,
    event: Event | None = None,
    window: Duration = "7d",
    faults: int = 2,
    setup: Hook = None,
    afterwards: Hook = None,
    signature: str | None = None,
    max_schedules: int = 50_000,
) -> Verdict:
    """Deliver one event in every way that up to `faults` faults allow, and check the result.

    A fault is a crash before or after a step, a lost acknowledgement, a second delivery that
    overlaps the first (in every interleaving), or a redelivery after a lease or key has run out.

    rule        Returns True if the final state is right. By default, every effect must happen as
                often as in one clean delivery, and a practice database must end the same.
    event       By default, its data is {"order": 17, "amount": 40}.
    window      How long the platform goes on redelivering.
    setup       Resets your own state before each schedule. retrylab's services reset themselves.
    afterwards  Runs after the last delivery and before the rule, as a clean-up job would.
    """
    for name, hook in {"rule": rule, "setup": setup, "afterwards": afterwards}.items():
        if hook is not None and not callable(hook):
            raise TypeError(f"{name} must be a function with no arguments, not {hook!r}.")
    subject = _subject(handler, signature, event, to_ms("window", window, low=60_000))
    search = _Search(subject, rule, setup, afterwards)
    most_faults = whole_number("faults", faults, 1, 5)
    budget = whole_number("max_schedules", max_schedules, 1, 10**8)
    line = progress(unit=" schedules")
    with line, patched(handler), outside_asyncio(), quietly(), stray_steps() as strays:
        return search.run(most_faults, budget, strays, line.update)


def _subject(handler: Handler, signature: str | None, event: Event | None, window: int) -> Subject:
    adapter = adapt(handler, signature)
    given = instance("event", event, Event) if event else 1 if adapter.document else ORDER
    [message], origin = publish(given, 0, adapter)
    if not (event and event.time):  # so that a key or a record that goes by the date is caught out
        origin -= timedelta(seconds=5)

    def deliver(process: Process) -> bool:
        event = message.fresh(0)
        event.time = process.clock.origin
        answer = adapter.call(event)
        if isawaitable(answer):
            process.run(answer)
        return not adapter.answers_http or answer in ACKNOWLEDGING_STATUSES

    return Subject(deliver, origin, window)


class _Search:
    def __init__(self, subject: Subject, rule: Hook, setup: Hook, afterwards: Hook) -> None:
        self._subject, self._rule, self._setup, self._afterwards = subject, rule, setup, afterwards
        self._doubt = ""

    def run(
        self, most_faults: int, budget: int, strays: list[str], tick: Callable[[], Any]
    ) -> Verdict:
        world = self._clean_run(self._subject, 0)
        if strays:
            reason = f"{strays[0]} ran in another thread, where verify cannot follow it."
            return Verdict("inconclusive", reason, 1)
        if not (world.effects or world.tables):
            reason = "the handler had no effect that verify can see. Mark one with @rl.effect."
            return Verdict("inconclusive", reason, 1)
        elsewhen = replace(self._subject, origin=self._subject.origin + _ANOTHER_TIME)
        self._exactly_once = ExactlyOnce(world, self._clean_run(elsewhen, 1001))

        for level in range(most_faults + 1):
            found, count, endless, gap = None, 0, 0, ""
            for count, (schedule, fault) in enumerate(self._all(level), start=1):
                tick()
                if schedule.endless:
                    gap, endless = f"a schedule ran past {MOST_STEPS} steps", endless + 1
                    if endless > _MOST_ENDLESS:
                        break
                elif fault and (found is None or len(schedule.story) < len(found.steps)):
                    found = Verdict(*fault, 0, tuple(schedule.faults), tuple(schedule.story))
                if count > budget:
                    gap = f"the search stopped at max_schedules, {budget:,}"
                    break
            if found is not None:
                return replace(found, schedules=count)
            if gap or (self._doubt and level == most_faults):
                return Verdict(
                    "inconclusive", f"nothing was found, but {gap or self._doubt}.", count
                )
        bounds = (
            f"all {count:,} schedules with up to {counted(most_faults, 'fault')}, "
            f"two deliveries at a time and a window of {roughly(self._subject.window_ms)}."
        )
        return Verdict("holds", bounds, count)

    def _clean_run(self, subject: Subject, delay_ms: int) -> World:
        schedule = Schedule(subject, [], 0)
        schedule.now_ms = delay_ms
        self._play(schedule)
        if not schedule.acknowledged and not schedule.endless:
            why = repr(schedule.error) if schedule.error else "it never acknowledges"
            raise ValueError(f"The handler fails even with no faults: {why}.") from schedule.error
        return observe(schedule.sandbox)

    def _all(self, most_faults: int) -> Iterator[tuple[Schedule, tuple[str, str] | None]]:
        """Depth first: each schedule changes the latest choice that has options left."""
        path: list[tuple[int, int]] = []
        while True:
            schedule = Schedule(self._subject, [choice for choice, _ in path], most_faults)
            self._play(schedule)
            if schedule.made[: len(path)] != path:
                raise Diverged
            yield schedule, None if schedule.endless else self._fault_in(schedule)
            path = schedule.made
            while path and path[-1][0] + 1 == path[-1][1]:
                path.pop()
            if not path:
                return
            path[-1] = (path[-1][0] + 1, path[-1][1])

    def _play(self, schedule: Schedule) -> None:
        try:
            if self._setup:
                schedule.inside(self._setup)
                schedule.story.clear()
                schedule.sandbox.effects.clear()
            schedule.play()
        finally:
            schedule.kill_all()
        if self._afterwards:
            schedule.inside(self._afterwards)

    def _fault_in(self, schedule: Schedule) -> tuple[str, str] | None:
        if self._rule is None:
            fault = self._exactly_once.fault_in(world := observe(schedule.sandbox))
            self._doubt = self._doubt or ("" if fault else self._exactly_once.doubt_about(world))
            return fault
        told = len(schedule.story)
        try:
            right = schedule.inside(self._rule)
        except AssertionError:
            right = False
        del schedule.story[told:]
        if right is None:
            raise TypeError("rule returned None. It must return True or False.")
        return None if right else ("broken", "the rule is false at the end.")
