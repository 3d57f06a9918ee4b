"""A chart and its data. In a notebook it shows as a picture, with a text twin for nbval."""

import base64
import hashlib
import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import vl_convert

from .style import WIDTH

Row = dict[str, Any]
MimeBundle = tuple[dict[str, Any], dict[str, Any]]
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, repr=False)
class Figure:
    spec: Callable[[], dict[str, Any]]  # a function, as only a drawing needs it
    rows: dict[str, list[Row]]
    summary: str  # what the chart shows, in a sentence or two
    title: str = ""
    still_height: int | None = None  # a picture can shrink to its content; a live chart cannot
    compared: dict[str, list[Row]] | None = None  # the rows to digest, if not all are repeatable

    def __repr__(self) -> str:
        """nbval skips pictures, so this stands in: the words, and a digest of what is drawn."""
        rounded = json.loads(
            json.dumps(self.compared or self.rows), parse_float=lambda text: f"{float(text):.6g}"
        )
        digest = hashlib.sha256(json.dumps(rounded, sort_keys=True).encode()).hexdigest()[:10]
        return "\n".join(filter(None, [self.title, self.summary, f"[chart data {digest}]"]))

    def png(self) -> bytes:
        """The picture, at twice its size on the page."""
        spec = self.spec()
        title, subtitle = textwrap.wrap(self.title, 80), textwrap.wrap(self.summary, 112)
        top = spec["padding"]["top"] + 20 * len(title) + 16 * len(subtitle) + 22
        still = spec | {
            "datasets": self.rows,
            "background": "white",
            "padding": spec["padding"] | {"top": top},
            "title": {
                "text": title or subtitle,
                "subtitle": subtitle if title else [],
                **({} if title else {"fontSize": 13, "fontWeight": "normal"}),
                "frame": "group",
                "dx": 16 - spec["padding"]["left"],
            },
        }
        if self.still_height:
            still["height"] = self.still_height
        return vl_convert.vegalite_to_png(_drawable(still), scale=2, allowed_base_urls=[])

    def _repr_mimebundle_(self, **_: Any) -> MimeBundle:
        data = {"text/plain": repr(self), "image/png": base64.b64encode(self.png()).decode()}
        return data, {"image/png": {"width": WIDTH, "alt": self.summary}}


def _drawable(value: Any) -> Any:
    """vl-convert aborts the whole process at a character that XML cannot hold."""
    if isinstance(value, dict):
        return {key: _drawable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_drawable(item) for item in value]
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value
