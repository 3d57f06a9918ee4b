import math

from retrylab.core.words import counted, did_you_mean, from_to, two_columns


def test_counts_and_ranges():
    assert [counted(1, "delivery"), counted(1013, "delivery")] == ["1 delivery", "1,013 deliveries"]
    assert [from_to(2, 2), from_to(2, math.inf)] == ["2", "2 to endless"]


def test_one_near_name_is_offered():
    assert did_you_mean("gen", ["gen1", "gen12"]) == " Did you mean gen1?"


def test_columns_line_up():
    assert two_columns({"A": "x\ny", "Long": 1, "No": ""}) == "A     x\n      y\nLong  1"
