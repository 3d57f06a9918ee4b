import os
from contextlib import contextmanager

import pytest

import retrylab as rl
from retrylab.core.quiet import quietly
from retrylab.resources import RECORDING
from retrylab.views.explorer import Explorer
from tests.lessons import lesson, run_cell, run_lesson
from tests.support import FIVE_SECONDS, LESSONS


def explorers_of(path):
    return [shown for shown in run_lesson(path)[0] if isinstance(shown, Explorer)]


@contextmanager
def restored(explorer):
    before = explorer.values
    try:
        yield explorer
    finally:
        for name, value in before.items():
            explorer.controls[name].value = value


def assert_consistent(explorer, names):
    """Either a chart that the code shown would draw, or a message that names a setting."""
    frame = explorer.chart.frame
    if explorer.problem:
        assert type(explorer.problem) is ValueError, repr(explorer.problem)
        assert any(name in frame["words"] for name in explorer.controls)
        assert frame["rows"] is None
    else:
        with quietly():
            again = rl.chart(run_cell(explorer.source, dict(names)))
        assert frame == {"words": again.summary, "rows": again.rows}


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_position_of_every_control(path):
    names = run_lesson(path)[1]
    assert explorers_of(path)
    for explorer in explorers_of(path):
        assert explorer.problem is None
        for control in [*explorer.controls.values(), explorer.preset]:
            with restored(explorer):
                for index in range(len(getattr(control, "options", []))):
                    control.index = index
                    assert_consistent(explorer, names)


@pytest.mark.parametrize(
    ("number", "which", "labels", "words"),
    [
        ("00", 0, {"total_timeout": "5.5 s"}, "Gave up at 5,500 ms: attempt 4"),
        ("00", 0, {"server": "UNAVAILABLE twice, then OK"}, "Succeeded at 960 ms"),
        ("00", 0, {"initial_rpc_timeout": "3.5 s"}, "Raise it to at least 3,500 ms"),
        ("01", 0, {"max_attempts": "15"}, "attempt 11 would start"),
        ("01", 0, {"server": "Hangs", "retryable_codes": "None"}, "Gave up at 3,000 ms"),
        ("02", 0, {"max_retry_delay": "60 s", "retry_delay_multiplier": "× 1.3"}, "to 4.23 s"),
        ("02", 0, {"max_retry_delay": "60 s"}, "add up to 102.3 s"),
        ("03", 0, {"max_rpc_timeout": "4 s"}, "attempt 5 would start"),
        ("03", 0, {"max_rpc_timeout": "4.5 s"}, "attempt 4 would start"),
        ("03", 0, {"initial_rpc_timeout": "0 (none)"}, "Never ends"),
        ("04", 0, {"seed": "9"}, "attempt 3 would start"),
        ("04", 0, {"server": "UNAVAILABLE after 120 ms", "waits": "longest"}, "attempt 10 would"),
        ("04", 0, {"server": "UNAVAILABLE after 120 ms", "waits": "shortest"}, "attempt 43 would"),
        ("04", 1, {"jitter": "none"}, "averaged 11.00 attempts"),
        ("04", 1, {"max_attempts": "10"}, "averaged 10.00 attempts"),
        ("06", 0, {"herd": "2,000"}, "No jitter: 15% succeed"),
        ("06", 0, {"herd": "2,000"}, "Full jitter: 8"),
        ("06", 0, {"initial_retry_delay": "2 s"}, "No jitter: 30% succeed"),
        ("06", 0, {"initial_retry_delay": "2 s"}, "Full jitter: 100% succeed, 3."),
        ("07", 0, {"outage": "1 s"}, "Recovers"),
        ("07", 0, {"outage": "2 s"}, "Never recovers"),
        ("07", 0, {"max_attempts": "2"}, "Never recovers"),
        ("07", 0, {"max_attempts": "1"}, "Recovers"),
        ("07", 0, {"arrival_rate": "20"}, "Recovers"),
        ("08", 0, {"outage": "25 h"}, "8 expired"),
        ("08", 0, {"outage": "25 h", "platform": "1st generation"}, "8 acknowledged"),
        ("09", 0, {"cannot_start": "8 d"}, "8 expired. 8,104 invocations"),
        ("10", 0, {"max_delivery_attempts": "8"}, "dead-lettered"),
        ("10", 0, {"max_delivery_attempts": "10"}, "Events: 8 acknowledged"),
        ("10", 0, {"min_backoff": "2 min"}, "dead-lettered"),
        ("10", 0, {"min_backoff": "5 min"}, "Events: 8 acknowledged"),
        ("10", 0, {"min_backoff": "5 min", "retention": "10 min"}, "7 expired"),
    ],
)
def test_things_to_try_turn_out_as_the_lesson_says(number, which, labels, words):
    with restored(explorers_of(lesson(number))[which]) as explorer:
        for name, label in labels.items():
            explorer.controls[name].label = label
        assert words in explorer.chart.frame["words"]


def test_a_preset_moves_the_controls_and_lets_go_when_one_moves():
    explorer = rl.explore(rl.timeline(FIVE_SECONDS, rl.reply("OK")))
    assert explorer.preset.value == "Your own settings"
    explorer.preset.value = "Retry within 4 s, clamped"
    assert (
        explorer.figure.rows == rl.chart(rl.timeline(rl.guide("total_4s").settings, rl.hang())).rows
    )
    explorer.controls["total_timeout"].index += 1
    assert explorer.preset.value == "Your own settings"


def test_starts_from_any_settings_and_server():
    settings = FIVE_SECONDS.replace(
        total_timeout="12345ms", retry_delay_multiplier=1.77, retryable_codes=["ABORTED"]
    )
    trace = rl.timeline(settings, [rl.reply(10, "7ms"), rl.reply(0)], waits=["3ms"])
    assert rl.explore(trace).figure == rl.chart(trace)


def test_a_bug_in_drawing_is_shown_and_leaves_no_stale_chart(monkeypatch):
    explorer = rl.explore(FIVE_SECONDS)
    monkeypatch.setattr("retrylab.views.backoff_chart.figure", lambda settings: 1 / 0)
    explorer.controls["jitter"].value = "none"
    assert explorer.chart.frame == {"words": "division by zero", "rows": None}


def test_is_a_widget_when_live_and_a_picture_when_recorded(monkeypatch):
    explorer = rl.explore(FIVE_SECONDS)
    assert RECORDING not in os.environ
    live, _ = explorer._repr_mimebundle_()
    monkeypatch.setenv(RECORDING, "1")
    recorded, _ = explorer._repr_mimebundle_()
    assert set(live) == {"text/plain", "application/vnd.jupyter.widget-view+json"}
    assert set(recorded) == {"text/plain", "image/png"}
    assert live["text/plain"] == recorded["text/plain"]


def test_bad_arguments():
    with pytest.raises(ValueError, match="controls is 'total'"):
        rl.explore(FIVE_SECONDS, controls=["total"])
    with pytest.raises(TypeError, match="result must be one of RetrySettings, Trace"):
        rl.explore(rl.hang())
