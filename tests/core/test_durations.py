from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrylab.core.durations import LONGEST_MS, as_text, roughly, to_ms


@pytest.mark.parametrize(
    ("value", "ms"),
    [
        ("200ms", 200),
        ("1.5s", 1500),
        ("1.005s", 1005),  # 1004.999... in floating point
        (".5s", 500),
        ("10min", 600_000),
        ("24h", 86_400_000),
        ("7d", 604_800_000),
        (" 200 MS ", 200),
        ("5\N{NO-BREAK SPACE}s", 5000),
        (timedelta(seconds=1.5), 1500),
        (0, 0),
        (0.0, 0),
        ("0", 0),
    ],
)
def test_reads(value, ms):
    assert to_ms("delay", value) == ms


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (200, 'Write "200ms" or "200s"'),
        ("1.5", "no unit"),
        ("-1s", "negative"),
        (timedelta(seconds=-1), "negative"),
        ("0.5ms", "whole number of milliseconds"),
        (timedelta(microseconds=1500), "whole number of milliseconds"),
        ("1,500ms", "no comma"),
        ("5m", "ms, s, min, h or d"),
        ("1h 30min", "one number and one unit"),
        ("", "one number and one unit"),
        (float("nan"), "one number and one unit"),
        ("9" * 10_000 + "s", "one number and one unit"),
        ("36501d", "at most 36500d"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refuses_a_wrong_value_and_names_the_cause(value, cause):
    with pytest.raises(ValueError, match=f"^delay is .*{cause}"):
        to_ms("delay", value)


@pytest.mark.parametrize("value", [None, True, False, b"1s", ["1s"]])
def test_refuses_a_wrong_type(value):
    with pytest.raises(TypeError, match=r"^delay must be"):
        to_ms("delay", value)


@given(st.integers(0, LONGEST_MS))
def test_text_reads_back(ms):
    assert to_ms("delay", as_text(ms)) == ms


def test_labels_use_a_short_unit():
    assert list(map(roughly, [1000, 1234, 120_000, 3_600_000])) == ["1 s", "1.23 s", "2 min", "1 h"]
    labels = [roughly(ms) for ms in (0, 200, 1500, 90_000, 600_000, 86_400_000, 604_800_000)]
    assert labels == ["0 ms", "200 ms", "1.5 s", "90 s", "10 min", "24 h", "7 d"]
