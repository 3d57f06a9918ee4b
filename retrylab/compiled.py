"""Compile a loop, and the plain Python functions that it calls, with Numba.

Set NUMBA_DISABLE_JIT=1 to run the same loop as Python, for debugging.
"""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

from .progress import progress


@cache
def compiled(loop: FunctionType, *uses: ModuleType) -> Callable[..., Any]:
    """`loop` as machine code, cached on disk. It may call any function of the modules in `uses`."""
    digest = hashlib.sha256()
    for module in uses:
        _register(module)
        digest.update(Path(inspect.getfile(module)).read_bytes())
    # Numba's cache watches only the loop's own file, and would keep an outdated rule.
    # It names its entries after the function, so put the other sources into the name.
    renamed = FunctionType(loop.__code__, loop.__globals__)
    renamed.__qualname__ = f"{loop.__name__}_{digest.hexdigest()[:12]}"
    # Dividing by zero cannot happen here, and checking for it would slow every loop.
    machine_code = numba.njit(cache=True, nogil=True, error_model="numpy")(renamed)

    def run(*arguments: Any) -> Any:
        if getattr(machine_code, "overloads", True):
            return machine_code(*arguments)
        with closing(_Notice()) as notice, event.install_listener("numba:compile", notice):
            return machine_code(*arguments)

    return run


class _Notice(event.Listener):
    line: Any = None

    def on_start(self, _: object) -> None:
        if self.line is None:
            text = "Compiling the simulation. This takes a few seconds, the first time only."
            self.line = progress(bar_format=text, delay=0)

    def on_end(self, _: object) -> None:
        pass

    def close(self) -> None:
        if self.line is not None:
            self.line.close()


@cache
def _register(module: ModuleType) -> None:
    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__:
            register_jitable(function)
