"""The course as a learner meets it."""

import os
import re

import pytest
from playwright.sync_api import expect

from retrylab.cli import main
from tests.browser import BROWSER, PANEL, Tab, chromium, serve
from tests.support import LESSONS

pytestmark = pytest.mark.skipif(
    not BROWSER and not os.environ.get("CI"), reason="needs Chrome or Chromium on PATH"
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("lab") / "my cöurse") as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    assert BROWSER, "CI must have Chrome or Chromium on PATH"
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    tab = Tab(browser)
    yield tab
    tab.close()
    assert tab.blocked == []


def test_lab_keeps_its_token_and_listens_on_loopback(server):
    assert len(server["token"]) > 30
    assert server["hostname"] == "localhost"


def test_the_timeline_explorer(tab, server):
    tab.open(server)  # with no notebook named, so this is where `retrylab lab` lands
    expect(tab.page.get_by_role("heading", name="00 · Start here")).to_be_visible()
    assert tab.page.locator(".jp-RenderedImage img").count() == 2  # before anything has run
    tab.run_all()
    [explorer] = tab.explorers
    chart, words = tab.wait_for_chart(explorer), explorer.get_by_role("status")
    expect(words).to_contain_text("Gave up at 4,700 ms")

    tab.slider(explorer, "total_timeout").press("ArrowRight")
    expect(words).to_contain_text("Gave up at 5,500 ms")
    for marks, index, tip in [
        (".mark-rect path", 1, "Wait 200 ms"),
        (".mark-rect path", 3, "Timeout cut from 3,000 ms to the 400 ms left"),
        (".mark-rect path", 5, "set by total_timeout"),
        (".mark-symbol.role-mark path", 0, "attempt 4 would start at 6,000 ms"),
        (".mark-text.role-mark text", 0, "total timeout 5.5 s"),
    ]:
        chart.locator(marks).nth(index).hover()
        expect(tab.page.locator("#vg-tooltip-element")).to_contain_text(tip)

    tab.drag(tab.slider(explorer, "total_timeout"), [1, 0, 1, 0.3, 1])
    expect(explorer.locator(".widget-readout").filter(has_text="60 s")).to_have_count(1)
    expect(chart).to_contain_text("total timeout 60 s")

    for _ in range(12):  # faster than the kernel answers: the last value must win
        tab.slider(explorer, "initial_rpc_timeout").press("ArrowRight")
    expect(words).to_contain_text("max_rpc_timeout (3,000 ms) is below initial_rpc_timeout (9,0")
    expect(chart).to_be_hidden()

    explorer.get_by_label("Example").select_option(label="Retry within 10 s")
    expect(words).to_contain_text("Gave up at 10,000 ms")
    expect(chart).to_contain_text("Attempt 5")
    expect(chart).to_be_visible()


def test_the_static_edition_needs_nothing_from_outside(browser, tmp_path):
    assert main(["export", str(tmp_path), "--solutions"]) == 0
    tab = Tab(browser)
    tab.page.goto((tmp_path / "index.html").as_uri())
    tab.page.get_by_role("link").first.click()
    for lesson in LESSONS:
        tab.page.wait_for_url(f"**/{lesson.stem}.html")
        pictures = tab.page.evaluate("[...document.images].map(i => [i.naturalWidth, i.alt])")
        assert len(pictures) == lesson.read_text(encoding="utf-8").count("[chart data ")
        assert {width for width, _ in pictures} == {1600}
        assert all(len(alt) > 20 and "No description" not in alt for _, alt in pictures)
        expect(tab.page.get_by_text("A solution", exact=True)).to_have_count(3)
        if lesson != LESSONS[-1]:
            tab.page.get_by_role("link", name="Next: ").first.click()
    assert (tab.blocked, tab.errors) == ([], [])


def test_cells_twice_a_reload_a_restart_and_a_reopening(tab, server):
    def slider_works():
        [explorer] = tab.explorers
        tab.wait_for_chart(explorer)
        for key, total in [("ArrowRight", "15,000"), ("ArrowLeft", "10,000")]:
            tab.slider(explorer, "total_timeout").press(key)
            expect(explorer.get_by_role("status")).to_contain_text(f"{total} ms total")

    tab.open(server, LESSONS[3].name).run_all()
    tab.run_all()
    slider_works()
    tab.command("docmanager:save")
    tab.page.reload()
    tab.wait_for_kernel()
    expect(tab.page.locator(".retrylab-explorer")).to_have_count(1)
    slider_works()

    tab.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.restartKernel() }}")
    tab.page.reload()
    tab.wait_for_kernel()
    expect(tab.page.locator(".jp-RenderedImage img")).to_have_count(3)  # pictures need no kernel
    tab.run_all()
    slider_works()


def test_cells_again_from_the_bottom_up(tab, server):
    tab.open(server, LESSONS[11].name)
    outputs = f"""{PANEL}.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])
        .map(out => [out.ename ?? out.text ?? out.data["text/plain"]].flat().join(""))"""
    recorded = tab.page.evaluate(outputs)
    tab.run_all()
    for index in reversed(range(tab.page.evaluate(f"{PANEL}.content.widgets.length"))):
        tab.page.evaluate(f"({PANEL}).content.activeCellIndex = {index}")
        tab.command("notebook:run-cell")
    assert tab.page.evaluate(outputs) == recorded


def test_playing_the_herd_and_interrupting_a_long_run(tab, server):
    tab.open(server, LESSONS[6].name).run_all()
    explorer = tab.explorers[0]
    tab.wait_for_chart(explorer)
    time = explorer.locator(".widget-readout").first
    explorer.locator(".widget-play button").nth(1).click()
    expect(time).to_have_text("0 ms")
    explorer.locator(".widget-play button").first.click()
    expect(time).to_have_text(re.compile(r"[1-9].* s"))

    long = 'rl.storm(eager, arrival_rate=2000, workers=300, duration="24h")'
    tab.command("notebook:insert-cell-below")
    tab.command("notebook:replace-selection", text=long)
    tab.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
    expect(tab.page.get_by_text("virtual s/s")).to_be_visible()
    tab.command("notebook:interrupt-kernel")
    expect(tab.page.get_by_text("KeyboardInterrupt").first).to_be_visible()
    expect(tab.page.get_by_text("virtual s/s")).to_have_count(0)


def test_uploading_a_file_that_powershell_wrote(tab, server, tmp_path):
    upload = tmp_path / "out.txt"
    upload.write_text("name: my-own\ntopic: t\n", encoding="utf-16", newline="\r\n")
    tab.open(server, LESSONS[12].name).run_all()
    [explorer] = tab.explorers
    chart = tab.wait_for_chart(explorer)
    with tab.page.expect_file_chooser() as chooser:
        explorer.get_by_role("button", name="Upload").click()
    chooser.value.set_files(upload)
    expect(explorer).to_contain_text("immediate-redelivery")
    expect(chart).to_contain_text("Event 1")
    explorer.get_by_role("textbox").fill("{ not json")
    expect(explorer.get_by_role("status")).to_contain_text("line 1, column 3")
    expect(explorer).not_to_contain_text("immediate-redelivery")


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_every_explorer_answers_a_slider(tab, server, lesson):
    tab.open(server, lesson.name).run_all()
    assert tab.page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert tab.page.locator("[data-mime-type='application/vnd.jupyter.error']").count() == 0
    wanted = lesson.read_text(encoding="utf-8").count("Explorer: run this cell")
    expect(tab.page.locator(".retrylab-explorer")).to_have_count(wanted)
    for explorer in tab.explorers:
        chart = tab.wait_for_chart(explorer)
        before = chart.inner_html()
        handle = explorer.locator(".noUi-handle").first
        at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
        handle.press("ArrowLeft" if at_end else "ArrowRight")
        tab.page.wait_for_function(
            "([chart, before]) => chart.innerHTML !== before", arg=[chart.element_handle(), before]
        )
        expect(chart).to_be_visible()
