"""The course in JupyterLab: the first chart, memory, and Run All. It has no peer."""

import os
import time
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil

from tests.browser import PANEL, Tab, chromium, serve
from tests.support import LESSONS


def first_chart(tab: Tab) -> float:
    """From starting a kernel to the first picture of lesson 00."""
    tab.command("notebook:clear-all-cell-outputs")
    start = time.perf_counter()
    tab.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.restartKernel() }}")
    tab.page.evaluate("void (window.ran = jupyterapp.commands.execute('notebook:run-all-cells'))")
    tab.page.locator(".jp-RenderedImage img").first.wait_for(state="attached")
    seconds = time.perf_counter() - start
    tab.page.evaluate("async () => { await window.ran }")
    return seconds


def kernel_mb() -> float:
    children = psutil.Process().children(recursive=True)
    return max(p.memory_info().rss for p in children if "ipykernel" in " ".join(p.cmdline())) / 1e6


def main() -> None:
    with TemporaryDirectory() as folder, TemporaryDirectory() as cache, chromium() as browser:
        with patch.dict(os.environ, XDG_CACHE_HOME=cache), serve(folder) as lab:
            tab = Tab(browser).open(lab, LESSONS[0].name)
            print(f"First chart: {first_chart(tab):.1f} s cold, {first_chart(tab):.1f} s warm")
            tab.wait_for_chart(explorer := tab.explorers[0])
            before, handle = kernel_mb(), tab.slider(explorer, "total_timeout")
            for move in range(500):
                handle.press("ArrowLeft" if move // 10 % 2 else "ArrowRight")
            tab.wait_for_kernel()
            print(f"Kernel after 500 moves: {before:.0f} MB to {kernel_mb():.0f} MB")
            tab.close()

        with serve(folder) as lab:
            for lesson in LESSONS:
                tab = Tab(browser).open(lab, lesson.name)
                start = time.perf_counter()
                tab.run_all()
                print(f"{lesson.stem}: Run All {time.perf_counter() - start:.1f} s")
                tab.close()
