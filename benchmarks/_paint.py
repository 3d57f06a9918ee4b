"""Time from a key press on a slider to the frame that shows the new chart."""

from statistics import median, quantiles

from playwright.sync_api import Locator

# Resolves once a changed, filled chart has been painted: a task queued from an animation frame
# runs just after that frame.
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
}) }"""


def paint_times(area: Locator, moves: int) -> list[float]:
    """Move the area's first slider one step and back. In ms, without four moves of warming up."""
    page, times = area.page, []
    area.scroll_into_view_if_needed()
    area.locator("svg.marks, canvas.marks").first.wait_for()
    handle = area.locator(".noUi-handle").first
    at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    handle.focus()
    for move in range(moves + 4):
        page.wait_for_timeout(120)
        area.evaluate(_WATCH)
        page.keyboard.press("ArrowLeft" if (move + at_end) % 2 else "ArrowRight")
        times.append(page.evaluate("window.painted"))
    return times[4:]


def describe(times: list[float]) -> str:
    return f"median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms"
