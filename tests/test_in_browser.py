"""The course as a learner meets it."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser import BROWSER, Tab, chromium, serve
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

    for _ in range(12):  # faster than the kernel answers: the last value must win
        tab.slider(explorer, "initial_rpc_timeout").press("ArrowRight")
    expect(words).to_contain_text("max_rpc_timeout (3,000 ms) is below initial_rpc_timeout (9,0")
    expect(chart).to_be_hidden()

    explorer.get_by_label("Example").select_option(label="Retry within 10 s")
    expect(words).to_contain_text("Gave up at 10,000 ms")
    expect(chart).to_contain_text("Attempt 5")
    expect(chart).to_be_visible()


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
