import time

import pytest

import retrylab as rl
from retrylab.core.outage import to_outage


def test_it_includes_its_start_and_not_its_end():
    outage = rl.Outage("1s", "2s")
    with rl.virtual_clock():
        for pause in (1, 1.999):
            time.sleep(pause)
            with pytest.raises(ConnectionError):
                outage.check()
        time.sleep(0.001)
        outage.check()
    with pytest.raises(RuntimeError, match="needs the virtual clock"):
        outage.check()


def test_it_is_a_value_that_a_pair_can_stand_for():
    assert {to_outage("outage", ["1s", "2s"])} == {rl.Outage("1s", "2s")}
    assert repr(to_outage("outage", rl.Outage("1s", "2s"))) == "Outage('1s', '2s')"
    assert repr(to_outage("outage", None)) == "Outage('0ms', '0ms')"
    with pytest.raises(TypeError, match=r"outage must be \(start, length\)"):
        to_outage("outage", ["1s"])
