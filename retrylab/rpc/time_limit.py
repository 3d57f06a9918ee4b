"""Cancel an async attempt at its timeout, as asyncio.timeout does, at about half its cost."""

from asyncio import CancelledError, current_task


class TimeLimit:
    __slots__ = ("_cancelling", "_task", "_timer", "expired")

    def __init__(self, ms: int) -> None:
        task = current_task()
        if task is None:
            raise RuntimeError("An async function under @retry must run in an asyncio task.")
        self._task, self._cancelling, self.expired = task, task.cancelling(), False
        loop = task.get_loop()
        self._timer = loop.call_at(loop.time() + ms / 1000, self._expire)

    def _expire(self) -> None:
        self.expired = True
        self._task.cancel()

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._timer.cancel()
        # If somebody else has cancelled the task as well, their cancellation goes on.
        if self.expired and self._task.uncancel() <= self._cancelling and kind is CancelledError:
            raise TimeoutError("the attempt ran past its timeout") from error


def is_being_cancelled(error: BaseException) -> bool:
    """Some libraries catch a cancellation and raise an error of their own."""
    task = current_task()
    return isinstance(error.__context__, CancelledError) and bool(task and task.cancelling())
