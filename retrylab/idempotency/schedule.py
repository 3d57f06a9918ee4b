"""Play one event's deliveries from start to end, following a list of choices.

Wherever more than one thing could happen, `_choose` is asked. Past the end of the list it takes the
first option, which is never a fault. The search in `verifier` tries the other options in turn.
"""

from asyncio import CancelledError
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from inspect import isawaitable
from typing import Any

from ..core.durations import roughly
from ..core.running import Crash, Sandbox, Step
from ..virtual.clock import Clock, Process
from .verdict import Happening

MOST_STEPS = 300
_SOON = 10_000  # the first backoff of a function


class Diverged(ValueError):
    def __init__(self) -> None:
        super().__init__(
            "The handler did not do the same thing twice under the same schedule. If it keeps "
            "state of its own, pass setup=, a function that resets that state."
        )


@dataclass(frozen=True)
class Subject:
    deliver: Callable[[Process], bool]  # True if the handler's answer acknowledges
    origin: datetime
    window_ms: int


class Schedule(Clock):
    """A clock on which the choices, and not the time, say who runs next."""

    def __init__(self, subject: Subject, choices: Sequence[int], most_faults: int) -> None:
        super().__init__(subject.origin)
        self.sandbox = Sandbox()
        self.story: list[Happening] = []
        self.faults: list[str] = []
        self.made: list[tuple[int, int]] = []  # each choice, and how many options it had
        self.error: BaseException | None = None
        self.acknowledged = self.endless = False
        self._subject, self._choices, self._most_faults = subject, choices, most_faults
        self._ready: dict[Process, int] = {}  # and the earliest time at which each may go on
        self._deliveries = self._turns_taken = 0
        self._backoff = _SOON

    def at(self, when: int, action: object, argument: Any, last: bool = False) -> None:
        self._ready[argument] = when

    def play(self) -> None:
        self._start("begins")
        while not self.endless and (self.alive or self._redeliver()):
            self._take_a_turn()

    def inside(self, function: Callable[[], Any]) -> Any:
        """Run something in this schedule's world, with no faults."""
        results = []

        def work(process: Process) -> None:
            result = function()
            results.append(process.run(result) if isawaitable(result) else result)

        process = self._new_process(work)
        process.on_step = lambda phase, step: self._tell_of(0, phase, step)
        process.resume()
        while not process.dead and process in self._ready:
            self._resume(process)
        return results[0]

    def _choose(self, options: int) -> int:
        if options == 1:
            return 0
        choice = self._choices[len(self.made)] if len(self.made) < len(self._choices) else 0
        self.made.append((choice, options))
        return choice % options  # a handler that diverges is reported by the search

    def _strikes(self, fault: str) -> bool:
        if struck := len(self.faults) < self._most_faults and self._choose(2) == 1:
            self.faults.append(fault)
        return struck

    def _take_a_turn(self) -> None:
        self._turns_taken += 1
        self.endless = self._turns_taken > MOST_STEPS
        ready = [process for process in self.alive if process in self._ready]
        if not ready:  # they hang, and the platform gives up on one
            if self.alive:
                next(iter(self.alive)).kill()
        elif len(self.alive) == 1 and not self.acknowledged and self._strikes("an overlap"):
            newcomer = self._start_later("begins while the other still runs")
            if newcomer in self._ready:  # starting and then waiting is the same as starting later
                self._resume(newcomer)
        else:
            self._resume(ready[self._choose(len(ready))])

    def _resume(self, process: Process) -> None:
        self.now_ms = max(self.now_ms, self._ready.pop(process))
        process.resume()

    def _redeliver(self) -> bool:
        if self.acknowledged or self.now_ms + 1 >= self._subject.window_ms:
            return False
        self._start_later("begins")
        return True

    def _start_later(self, how: str) -> Process:
        """After the usual backoff or, as a fault, after something has run out."""
        window, before = self._subject.window_ms, self.now_ms
        self.now_ms = max(before, min(before + self._backoff, window - 1))
        moments = {int(0.9 * window): "most of the window"} | self.sandbox.expiries
        later = sorted(moment for moment in moments if self.now_ms < moment < window)
        if later and self._strikes(""):
            self.now_ms = later[self._choose(len(later))]
            self.faults[-1] = f"{moments[self.now_ms]} running out"
        gone = [what for at, what in self.sandbox.expiries.items() if before < at <= self.now_ms]
        lapsed = f", after {' and '.join(dict.fromkeys(gone))} ran out" if gone else ""
        return self._start(f"{how}, at {roughly(self.now_ms)}{lapsed}")

    def _start(self, text: str) -> Process:
        number = self._deliveries = self._deliveries + 1
        self._tell(number, "start", text)
        process = self._new_process(lambda process: self._deliver(process, number))
        process.on_step = lambda phase, step: self._reach(process, number, phase, step)
        process.resume()
        return process

    def _new_process(self, work: Callable[[Process], None]) -> Process:
        process = Process(self, work)
        process.sandbox = self.sandbox
        return process

    def _reach(self, process: Process, number: int, phase: str, step: Step | None) -> None:
        self._tell_of(number, phase, step)
        if step and self._strikes("a crash"):
            self._tell(number, "fault", "crashes")
            process.dead = True
        elif step and phase == "before":
            process.wake()
            process.pause()

    def _deliver(self, process: Process, number: int) -> None:
        try:
            failure = "" if self._subject.deliver(process) else "answers with a failure"
        except Crash:
            return
        except (Exception, CancelledError, SystemExit) as error:
            failure, self.error = f"raises {type(error).__name__}", error
        if process.dead:  # it swallowed its own crash
            return
        if failure:
            self._tell(number, "error", failure)
            self._backoff *= 4  # faster than the platform's, to cross a long wait in few steps
        elif not self.acknowledged and self._strikes("a lost acknowledgement"):
            self._tell(number, "fault", "succeeds, but its acknowledgement is lost")
        else:
            self._tell(number, "ack", "acknowledges")
            self.acknowledged = True

    def _tell_of(self, number: int, phase: str, step: Step | None) -> None:
        if step and phase == "after":
            text = f"{step.action} → {step.result}" if step.result else step.action
            self._tell(number, "step", text, step.target)

    def _tell(self, number: int, kind: str, text: str, target: str = "") -> None:
        self.story.append(Happening(number, kind, target, text))
