import retrylab as rl
from tests.support import python


def test_a_timeline_loads_no_heavy_library():
    script = """
import sys
import retrylab as rl
print(rl.timeline(rl.RetrySettings(max_attempts=2), rl.reply(14)).code)
print({"numpy", "numba", "pandas", "altair", "IPython", "ipywidgets"} & set(sys.modules))
"""
    assert python("-c", script).stdout == "UNAVAILABLE\nset()\n"


def test_every_public_name_loads_and_is_documented():
    assert len(rl.__all__) > 5
    assert [name for name in rl.__all__ if not getattr(rl, name).__doc__] == []
