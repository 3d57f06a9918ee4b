"""Keep what is slow to build in the user's cache folder, for the next kernel.

Importing Altair and bundling Vega take seconds, and give the same text every time.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

import platformdirs

from ..core.files import write_whole

F = TypeVar("F", bound=Callable[..., Any])


@cache
def _folder() -> Path:
    """A new one whenever the views or their libraries change."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    versions = f"{version('altair')} {version('vl-convert-python')}".encode()
    digest = hashlib.sha256(b"".join([versions, *sources])).hexdigest()[:16]
    return platformdirs.user_cache_path("retrylab") / digest


def kept(build: F) -> F:
    """For a function whose result is JSON, and depends only on its arguments."""

    @cache
    @wraps(build)
    def fetch(*arguments: object) -> Any:
        name = hashlib.sha256(repr((build.__module__, arguments)).encode()).hexdigest()[:16]
        path = _folder() / f"{build.__name__}-{name}.json"
        with suppress(OSError, ValueError):
            return json.loads(path.read_bytes())
        text = json.dumps(build(*arguments))
        with suppress(OSError):  # a read-only home folder only costs the time
            write_whole(path, text)
        return json.loads(text)

    return cast(F, fetch)
