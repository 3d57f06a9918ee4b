"""Who is calling a patched function: a simulated process, or anything else."""

from threading import get_ident
from typing import TYPE_CHECKING, Any

from ..core.running import RUNNING

if TYPE_CHECKING:
    from .clock import Process

_running: Any = RUNNING.get


def caller() -> "Process | None":
    process = _running()
    return process if process and process.thread == get_ident() else None
