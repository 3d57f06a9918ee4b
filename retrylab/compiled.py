"""Compile a loop, and the plain Python functions that it calls, with Numba.

Set NUMBA_DISABLE_JIT=1 to run the same loop as Python, for debugging.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, cast

import numba
from numba.extending import register_jitable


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
    return cast(Callable[..., Any], numba.njit(cache=True, nogil=True)(renamed))


@cache
def _register(module: ModuleType) -> None:
    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__:
            register_jitable(function)
