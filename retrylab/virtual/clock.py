"""A queue of timed actions, any of which may sleep halfway through.

Actions run in a process, which is a greenlet. One process works through the queue until an action
pauses. That action keeps the process, and a new one takes over the queue. There are no threads, and
the order of everything is fixed by the time and by the order of scheduling.
"""

import threading
from collections.abc import Awaitable, Callable, Iterator
from contextvars import copy_context
from datetime import UTC, datetime
from functools import cached_property
from heapq import heappop, heappush
from random import Random
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet

from ..core.running import RUNNING, Crash, Sandbox, Step
from .event_loop import outside_asyncio, run_to_end

T = TypeVar("T")
Job = tuple[Callable[[Any], object], Any]
EPOCH = datetime(2026, 1, 1, tzinfo=UTC)  # fixed, so that recorded outputs do not age
_MOST_REFUSALS = 1000
_stubborn: list["Process"] = []  # freeing one would resume it


class Clock:
    process: "Process"  # the one in which the next action begins

    def __init__(self, origin: datetime = EPOCH, seed: int = 0) -> None:
        self._seed = seed
        self.now_ms = 0
        self.origin, self.origin_ms = origin, round(origin.timestamp() * 1000)
        self.alive: dict[Process, None] = {}  # a set with an order
        self.on_first_pause: Callable[[Process], None] | None = None
        # A heap of bare numbers is much faster than one of tuples. Each ms has two turns.
        self._turns: list[int] = []
        self._due: dict[int, list[Job]] = {}
        self._jobs: Iterator[Job] | None = iter(())

    @cached_property
    def draw(self) -> Callable[[], float]:
        """The jitter of `@retry` functions that run on this clock."""
        return Random(self._seed).random

    def at(self, when: int, action: Callable[[T], object], argument: T, last: bool = False) -> None:
        """Schedule an action; if `last`, after the ordinary ones of that millisecond."""
        turn = 2 * when + last
        if turn in self._due:
            self._due[turn].append((action, argument))
        else:
            self._due[turn] = [(action, argument)]
            heappush(self._turns, turn)

    def run(self) -> None:
        """Work through the queue. No process outlives this call."""
        self._jobs = iter(())
        with outside_asyncio():
            try:
                while self._jobs is not None:
                    self.process = Process(self, self._work)
                    self.process.resume()
            finally:
                self.kill_all()

    def kill_all(self) -> None:
        for process in list(self.alive):
            process.kill()

    def _work(self, process: "Process") -> None:
        turns, due = self._turns, self._due
        while self._jobs is not None:
            for action, argument in self._jobs:
                action(argument)
                if process.has_paused or process.dead:
                    return
            if turns:
                turn = heappop(turns)
                self.now_ms, self._jobs = turn >> 1, iter(due.pop(turn))
            else:
                self._jobs = None


class Process:
    def __init__(self, clock: Clock, work: Callable[["Process"], None]) -> None:
        self.clock, self.thread, self._work = clock, threading.get_ident(), work
        self.discarded = self.dead = self.has_paused = False
        self.on_step: Callable[[str, Step | None], None] | None = None
        self.outage: Any = None
        self.sandbox: Sandbox | None = None
        self._refusals = 0
        self._greenlet = greenlet(self._live)
        self._greenlet.gr_context = context = copy_context()
        context.run(RUNNING.set, self)

    def _live(self) -> None:
        self.clock.alive[self] = None
        try:
            self._work(self)
        finally:
            self.dead = True
            del self.clock.alive[self]

    @property
    def now_ms(self) -> int:
        return self.clock.now_ms

    def draw(self) -> float:
        return self.clock.draw()

    def reach(self, phase: str, step: Step | None) -> None:
        """Come "before" or "after" a step, or with none to a sleep. It may be fatal."""
        if self.on_step and not self.dead:
            self.on_step(phase, step)
        self._refuse_if_dead()

    def sleep(self, ms: int) -> None:
        self.reach("before", None)
        self.clock.at(self.clock.now_ms + ms, Process.resume, self)
        self.pause()

    def run(self, awaitable: Awaitable[T]) -> T:
        return run_to_end(awaitable, self)

    def pause(self) -> None:
        """Give up control until `resume` or `kill`."""
        self._refuse_if_dead()
        if self.clock.on_first_pause and not self.has_paused:
            self.clock.on_first_pause(self)
        self.has_paused = True
        with outside_asyncio():
            self._hand_back()
        self._refuse_if_dead()

    def wake(self) -> None:
        """Let a paused process go on, when its turn comes."""
        self.clock.at(self.clock.now_ms, Process.resume, self)

    def resume(self) -> None:
        if not self.dead:
            self._take_over()

    def kill(self) -> None:
        if not self.dead:
            self.dead = True
            self._take_over()

    def _take_over(self) -> None:
        self._greenlet.parent = getcurrent()
        self._greenlet.switch()

    def _hand_back(self) -> None:
        assert self._greenlet.parent is not None
        self._greenlet.parent.switch()

    def _refuse_if_dead(self) -> None:
        if self.dead:
            self._refusals += 1
            if self._refusals > _MOST_REFUSALS:  # a bare `except:` in a loop swallows every Crash
                _stubborn.append(self)
                del self.clock.alive[self]
                self._hand_back()
            raise Crash
