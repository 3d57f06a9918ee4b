"""Connect nbval to its kernels by Unix sockets, where there are any.

Jupyter chooses a kernel's TCP ports a second or two before the kernel binds them. On a busy machine
another program can take one meanwhile, and every cell of that notebook then fails.
"""

import os
from functools import partial
from tempfile import TemporaryDirectory

import nbval.kernel
import pytest


def pytest_configure(config: pytest.Config) -> None:
    if os.name == "posix":
        folder = TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        nbval.kernel.KernelManager = partial(
            nbval.kernel.KernelManager, transport="ipc", ip=f"{folder.name}/kernel"
        )
