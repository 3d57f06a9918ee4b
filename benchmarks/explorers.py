"""Every slider that a lesson shows, and explorers of ten times the lessons' size. No peer."""

import time
from tempfile import TemporaryDirectory

from benchmarks._paint import describe, paint_times
from tests.browser import Tab, chromium, serve
from tests.support import LESSONS

SETUP = """
import retrylab as rl
s = rl.guide("total_4s").settings.replace(initial_retry_delay="70ms")
policy = rl.EventPolicy.gen2(retry=True)
"""
TEN_TIMES = {
    "a timeline of 400 attempts": """rl.timeline(s.replace(max_retry_delay="10ms",
        initial_retry_delay="10ms"), rl.reply(14)), ["total_timeout"]""",
    "100,000 calls": 'rl.sample(s, rl.flaky(0.7, "90ms"), n=100_000), ["failure_rate"]',
    "a storm of 940,000 attempts": """rl.storm(s, arrival_rate=90, duration="15min",
        outage=("3min", "10s")), ["queue_limit"]""",
    "80 events": """rl.deliver(lambda event: None, policy, 80, over="2h", outage=(0, "1h")),
        ["outage"]""",
}


def report(tab: Tab, labels: list[str]) -> None:
    for label, explorer in zip(labels, tab.explorers, strict=True):
        tab.wait_for_chart(explorer)
        handles = explorer.locator(".noUi-handle:visible").all()
        times = [ms for handle in handles for ms in paint_times(explorer, handle, 5, 2)]
        if len(times) > 1:
            print(f"{label}: {describe(times)}", flush=True)


def drag(tab: Tab) -> None:
    """From letting go of a slider, after a drag with no pauses, to the last value's chart."""
    explorer = tab.explorers[-1]
    tab.wait_for_chart(explorer)
    tab.drag(tab.slider(explorer, "outage"), [0, 1, 0, 1, 0, 1])
    start = time.perf_counter()
    explorer.get_by_role("status").filter(has_text="80 expired").wait_for()
    tab.wait_for_kernel()
    print(f"After a fast drag over the 80 events: {(time.perf_counter() - start) * 1e3:.0f} ms")


def main() -> None:
    with TemporaryDirectory() as folder, serve(folder) as lab, chromium() as browser:
        for lesson in LESSONS:
            tab = Tab(browser).open(lab, lesson.name)
            tab.run_all()
            report(tab, [lesson.stem] * len(tab.explorers))
            tab.close()
        cells = [SETUP, *(f"rl.explore({arguments})" for arguments in TEN_TIMES.values())]
        tab = Tab(browser).open_new(lab, "large.ipynb", cells)
        tab.run_all()
        report(tab, list(TEN_TIMES))
        drag(tab)
        tab.close()
