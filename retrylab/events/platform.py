"""The platform's side of delivery: call the handler, wait for its answer, and try again.

Every delivery ends in exactly one `_settle`, which either gives the event its outcome or
schedules its next delivery. So every event ends in exactly one outcome.
"""

from asyncio import CancelledError
from inspect import isawaitable

from ..core.durations import to_ms
from ..core.outage import DOWN
from ..core.running import Crash
from ..randomness import Stream, draws
from ..virtual.clock import Clock, Process
from . import log
from .budget import Budget
from .event import ACKNOWLEDGING_STATUSES
from .handlers import Adapter
from .log import ACK_LOST, CRASH, DISCARDED, ERROR, NACK, NO_ERROR, NOT_STARTED, OK, TIMEOUT, Log
from .publishing import Message
from .run import Setup
from .schedule import Schedule

_ROW = log.ROW.pack
_Ending = tuple[Message, int, int, int, int]  # message, start, result, status, error


class Platform:
    def __init__(
        self, setup: Setup, adapter: Adapter, clock: Clock, messages: list[Message], limit: int
    ) -> None:
        policy = setup.policy
        self.log = Log(len(messages))
        self.log.outages = {o: None for o in (setup.outage, setup.cannot_start) if o.length_ms}
        self.budget = Budget(policy, messages, self.log, limit)
        self._setup, self._policy, self._clock = setup, policy, clock
        self._schedule = Schedule(policy, draws(setup.seed, Stream.JITTER))
        self._chance = draws(setup.seed, Stream.FAULTS)
        self._window, self._limit = policy.rule.total, policy.dead_letters_after
        self._patience, self._crash_rate = policy.patience_ms, setup.crash_rate
        self._call, self._answers_http = adapter.call, adapter.answers_http
        self._overrun = to_ms("overrun", policy.assumptions.overrun)
        self._down = ConnectionError(DOWN)
        self._down_ms = self.log.outage_end_ms
        self._beginning: Message  # the delivery in the clock's current process
        self._waiting: dict[Process, _Ending] = {}  # those that have paused, and are not yet late
        clock.on_first_pause = self._start_timer
        for message in messages:
            message.plan = self._schedule.first
            clock.at(message.published_ms, self._deliver, message)

    def _deliver(self, message: Message) -> None:
        """Runs inside a process, which may sleep past the platform's deadline."""
        start, process, budget = self._clock.now_ms, self._clock.process, self.budget
        message.made = number = message.made + 1
        budget.left -= 1
        if not budget.left:
            budget.review()
        if start < self._down_ms and (ending := self._blocked(message, start)):
            return self._settle(ending)

        self._beginning, process.discarded = message, False
        process.outage = message.until_ms = None
        doomed = self._crash_rate and self._chance() < self._crash_rate
        result, status, error = OK, 200, NO_ERROR
        try:
            if doomed:
                process.on_step = lambda *_: self._maybe_crash(process)
                process.reach("before", None)
            answer = self._call(message.fresh(number if self._limit else 0))
            if self._answers_http:
                result, status = OK if answer in ACKNOWLEDGING_STATUSES else NACK, answer
            elif answer is not None and isawaitable(answer):
                process.run(answer)
        except (Exception, CancelledError) as raised:
            result, status, error = ERROR, 500, self.log.keep(raised)
            if process.outage:
                message.until_ms = process.outage.end_ms
                self.log.outages[process.outage] = None
        except Crash:
            result = CRASH
        except SystemExit as raised:
            result, status, error = CRASH, 500, self.log.keep(raised)

        if result == OK and not process.dead:
            result = DISCARDED if process.discarded else OK
            self.log.completions[message.index] += result == OK
        if doomed:
            result, status, process.dead = CRASH, 500, True
        if process.has_paused and not self._waiting.pop(process, None):
            self.log.overruns[message.index, number] = self._clock.now_ms
        elif result == ERROR:
            self._settle((message, start, result, status, error))
        else:
            self._answer((message, start, result, status, error))
        return None

    def _blocked(self, message: Message, now: int) -> _Ending | None:
        for outage, result in [
            (self._setup.cannot_start, NOT_STARTED),
            (self._setup.outage, ERROR),
        ]:
            if outage.start_ms <= now < outage.end_ms:
                message.until_ms = outage.end_ms
                error = self.log.keep(self._down) if result == ERROR else NO_ERROR
                return message, now, result, 500, error
        return None

    def _maybe_crash(self, process: Process) -> None:
        process.dead = self._chance() < 1 / 3

    def _answer(self, ending: _Ending) -> None:
        """The platform hears of an ending at once, unless it can only infer it from silence."""
        message, start, result, status, error = ending
        rate = self._setup.lost_ack_rate
        if result <= DISCARDED and rate and self._chance() < rate:
            ending = (message, start, ACK_LOST, status, error)
        elif result != CRASH or self._policy.push:
            return self._settle(ending)
        silence = max(start + self._policy.deadline_ms, self._clock.now_ms)
        return self._clock.at(silence, self._settle, ending)

    def _start_timer(self, process: Process) -> None:
        now = self._clock.now_ms
        self._waiting[process] = (self._beginning, now, TIMEOUT, 504, NO_ERROR)
        self._clock.at(now + self._patience, self._time_out, process, last=True)

    def _time_out(self, process: Process) -> None:
        if ending := self._waiting.pop(process, None):
            self._settle(ending)
            self._clock.at(self._clock.now_ms + self._overrun, Process.kill, process, last=True)

    def _settle(self, ending: _Ending) -> None:
        message, start, result, status, error = ending
        now, policy = self._clock.now_ms, self._policy
        if not policy.retry and result in (ERROR, NACK):
            status = 200  # the log hides the failure
        self.log.deliveries += _ROW(message.index, message.made, start, now, result, status, error)

        if result <= DISCARDED:
            self._schedule.after_success()
            outcome = log.ACKNOWLEDGED
        elif not policy.retry and not self._rerun_anyway(result):
            outcome = log.DROPPED
        elif message.made == self._limit:
            outcome = log.DEAD_LETTERED
        else:
            message.plan, wait = self._schedule.after_failure(message.plan)
            if now + wait - message.published_ms < self._window:
                self._clock.at(now + wait, self._deliver, message)
                return
            outcome, now = log.EXPIRED, max(now, message.published_ms + policy.window_ms)
        self.log.outcomes[message.index], self.log.settled_ms[message.index] = outcome, now

    def _rerun_anyway(self, result: int) -> bool:
        """At least once: with retry off, the platform still makes up for its own faults."""
        return result == ACK_LOST or (result == CRASH and self._policy.assumptions.reruns_crashes)
