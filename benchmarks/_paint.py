"""Time from a key press on a slider to the frame that shows the new chart."""

from statistics import median, quantiles

from playwright.sync_api import Locator

# Resolves once a changed, filled chart has been painted: a task queued from an animation frame
# runs just after that frame. A move that leaves the chart as it was gives null.
_WATCH = """area => { window.painted = new Promise(resolve => {
    const chart = () => area.querySelector("svg.marks, canvas.marks");
    const [old, drawn] = [chart(), chart().innerHTML];
    let pressed;
    window.addEventListener("keydown", e => pressed = e.timeStamp, {once: true, capture: true});
    const watcher = new MutationObserver(() => {
        const now = chart();
        if (!now || (now === old && now.innerHTML === drawn)) return;
        if (now.tagName === "svg" && !now.querySelector("path")) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
    });
    watcher.observe(area, {subtree: true, childList: true, attributes: true});
    setTimeout(() => { watcher.disconnect(); resolve(null) }, 1000);
}) }"""


def paint_times(area: Locator, handle: Locator, steps: int, rounds: int) -> list[float]:
    """Move a slider up to this many steps towards its farther end, and back. In ms."""
    page, times = area.page, []
    area.scroll_into_view_if_needed()
    area.locator("svg.marks, canvas.marks").first.wait_for()
    now, last = (float(handle.get_attribute(f"aria-value{end}")) for end in ("now", "max"))
    out, back = ("ArrowRight", "ArrowLeft") if 2 * now < last else ("ArrowLeft", "ArrowRight")
    steps = min(steps, int(max(now, last - now)))
    handle.focus()
    for key in ([out] * steps + [back] * steps) * rounds:
        page.wait_for_timeout(120)
        area.evaluate(_WATCH)
        page.keyboard.press(key)
        times.append(page.evaluate("window.painted"))
    return [time for time in times if time is not None]


def describe(times: list[float]) -> str:
    slow = quantiles(times, n=20, method="inclusive")[-1]
    return f"median {median(times):.0f} ms, 95th percentile {slow:.0f} ms, of {len(times)} moves"
