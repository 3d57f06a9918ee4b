"""A stand-in for a handler's `threading.Lock`.

All deliveries share one thread, so a lock held across a pause would deadlock it. They pass each
other instead, as they would on separate instances. Real threads still meet the real lock.
"""

from typing import Any

from .caller import caller


class SharedLock:
    def __init__(self, real: Any) -> None:
        self._real, self.locked = real, real.locked
        self._holders: list[object] = []  # deliveries, which hold the real lock between them

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        process = caller()
        # A try by a holder must fail: that is how a Condition learns that it has the lock.
        joins = process and self._holders and (blocking or process not in self._holders)
        if not joins and not self._real.acquire(blocking, timeout):
            return False
        if process:
            self._holders.append(process)
        return True

    def release(self) -> None:
        if self._holders:  # as with a real lock, anybody may release it
            self._holders.remove(caller() if caller() in self._holders else self._holders[0])
        if not self._holders:
            self._real.release()

    def end_run(self) -> None:
        """A delivery that crashed while it held the lock must not leave it locked."""
        while self._holders:
            self.release()

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()
