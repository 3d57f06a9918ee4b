"""Save the two seconds that Altair and nbformat otherwise take to import.

Both import jsonschema. That imports rfc3987_syntax, which builds a parser for each of its rules,
though neither of them ever checks such an address.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

_SLOW = "rfc3987_syntax"


def import_jsonschema() -> None:
    """It works as ever, but loads the slow module when that is first called."""
    if _SLOW in sys.modules or not find_spec(_SLOW):
        return
    # Assumption, held by a test: jsonschema takes only this name from it.
    stand_in: Any = SimpleNamespace(
        is_valid_syntax=lambda *given: import_module(_SLOW).is_valid_syntax(*given)
    )
    sys.modules[_SLOW] = stand_in
    try:
        import_module("jsonschema")
    finally:
        del sys.modules[_SLOW]
