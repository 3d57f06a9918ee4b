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


def test_altair_loads_without_the_slow_parser_and_jsonschema_still_checks_addresses():
    script = """
import sys
from retrylab.views.style import alt
alt.Chart
print("rfc3987_syntax" in sys.modules)
from jsonschema import FormatChecker
print([FormatChecker().conforms(text, "iri") for text in ("http://localhost/é", "not one")])
"""
    assert python("-c", script).stdout == "False\n[True, False]\n"
