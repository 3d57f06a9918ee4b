import io
import json

import altair as alt
import pytest
from hypothesis import given
from PIL import Image

import retrylab as rl
from retrylab.views.figure import Figure
from tests.lessons import run_lesson
from tests.support import FIVE_SECONDS, LESSONS, any_server, any_settings, python


def test_every_spec_in_the_course_is_valid_vega_lite():
    shown = [getattr(x, "figure", x) for path in LESSONS for x in run_lesson(path)[0]]
    specs = {figure.spec for figure in shown if isinstance(figure, Figure)}
    assert len(specs) >= 3
    for spec in specs:
        alt.Root.validate(spec())


def test_the_timeline_draws_attempts_waits_the_clamp_and_the_retry_not_made():
    rows = rl.chart(rl.timeline(rl.guide("total_4s").settings, rl.hang())).rows
    assert [(span["kind"], span["x"], span["x2"]) for span in rows["spans"]] == [
        ("no answer", 0, 500),
        ("wait", 500, 700),
        ("no answer", 700, 1700),
        ("cut by the total", 4000, 4100),
        ("wait", 1700, 2100),
        ("no answer", 2100, 4000),
        ("cut by the total", 4000, 4500),
    ]
    assert (rows["deadline"][0]["x"], rows["not_made"][0]["x"]) == (4000, 4500)


def test_a_long_call_is_thinned_and_says_so():
    figure = rl.chart(rl.timeline(rl.RetrySettings(max_attempts=5000), rl.reply(14, "1ms")))
    assert len(figure.rows["spans"]) == 60
    assert figure.summary.endswith("60 of the 5,000 attempts are drawn.")


@given(any_settings(), any_server())
def test_any_result_gives_rows_that_a_browser_can_read(settings, server):
    for result in (settings, rl.timeline(settings, server), rl.sample(settings, server, n=20)):
        rows = rl.chart(result).rows
        assert json.loads(json.dumps(rows, allow_nan=False)) == rows


@pytest.mark.parametrize("events", [1, 3, 10_000])
@pytest.mark.parametrize("outage", ["5s", "20min", "8d"])
def test_deliveries_stay_readable_at_any_scale(events, outage):
    policy = rl.EventPolicy.subscription(min_backoff="10s", max_delivery_attempts=8)
    if events < 10:
        policy = rl.EventPolicy.gen1(retry=True)
    rows = rl.chart(rl.deliver(lambda event: None, policy, events, outage=(0, outage))).rows
    assert 1 <= len(rows["labels"]) <= 8
    assert 3 <= len(rows["ticks"]) <= 9
    assert len(rows["spans"]) < 8 * 130
    assert all(0 <= span["x"] < span["x2"] <= 1.02 for span in rows["spans"])


def test_a_rare_fate_is_among_the_events_drawn():
    def handler(event):
        assert event.id != "4321"

    labels = rl.chart(rl.deliver(handler, rl.EventPolicy.gen2(), 10_000)).rows["labels"]
    assert ("Event 4321", "dropped, 1 delivery") in [(row["name"], row["result"]) for row in labels]


def test_the_text_twin_changes_when_only_the_drawing_does():
    first, second = (
        rl.chart(rl.timeline(FIVE_SECONDS, rl.hang(), waits=waits))
        for waits in (["10ms", "20ms", "5ms"], ["20ms", "10ms", "5ms"])
    )
    assert first.summary == second.summary
    assert repr(first) != repr(second)


def test_text_that_xml_cannot_hold_does_not_end_the_process():
    script = r"""
import retrylab as rl
events = [rl.Event("\x1b\0"), rl.Event("\uffff")]
run = rl.deliver(lambda event: None, rl.EventPolicy.gen2(), events)
rl.chart(run, "\x08\ud800").png()
print("drawn")
"""
    assert python("-c", script).stdout == "drawn\n"


@pytest.mark.parametrize("result", [FIVE_SECONDS, rl.sample(FIVE_SECONDS, rl.hang(), seed=1)])
def test_pictures_have_the_page_width(result):
    assert Image.open(io.BytesIO(rl.chart(result, "<b>A & B</b>").png())).width == 1600
