"""A line that shows what a long job is doing, and is gone when it ends.

It appears only where a person is watching, so it never enters a recorded or compared output.
"""

import sys
from typing import Any

from tqdm import tqdm


class _NotebookLine:
    """A file for tqdm that rewrites one output. A widget would be left dead in a saved notebook."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        if text.strip("\r\n"):
            shown = {"text/plain": text.strip()} if text.strip() else {}
            if self._handle:
                self._handle.update(shown, raw=True)
            else:
                self._handle = display(shown, raw=True, display_id=True)

    def flush(self) -> None:
        pass


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # tqdm would leave a thread running, which `miniters=1` has no need of


def progress(**options: Any) -> "tqdm[Any]":
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        # JupyterLab allows input. nbval and nbclient do not, and a widget's message does not say.
        watched = kernel.get_parent().get("content", {}).get("allow_stdin")
        options |= {"file": _NotebookLine(), "disable": not watched, "ncols": 90}
    defaults: dict[str, Any] = {"leave": False, "delay": 0.5, "disable": None, "miniters": 1}
    return _Bar(**defaults | options)
