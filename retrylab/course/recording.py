"""Run a notebook and store its outputs in a form that shows anywhere, with no kernel."""

import base64
import io
import os
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

from ..core.files import write_whole
from ..resources import RECORDING

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def record(path: Path) -> None:
    """Replace the notebook's outputs with fresh ones. If a cell fails, the file is left alone."""
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a notebook: {error}") from error
    write_whole(path, recorded(notebook, path.parent))


def recorded(notebook: nbformat.NotebookNode, folder: Path) -> str:
    """Run a notebook in a folder, and return it as the text of a file."""
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        resources={"metadata": {"path": folder}},
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
    )
    client.execute(env=os.environ | {RECORDING: "1"})
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python"}  # no versions, so no needless diffs
    for cell in notebook.cells:
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            data.pop(_WIDGET_VIEW, None)  # under a new kernel it shows only "model not found"
            if "image/png" in data:
                data["image/png"] = _compact(data["image/png"])
    return f"{nbformat.writes(notebook)}\n"


def _compact(png: str) -> str:
    """Pictures stay in version control for ever, and a chart needs few colours."""
    picture, smaller = Image.open(io.BytesIO(base64.b64decode(png))), io.BytesIO()
    picture.convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(
        smaller, "PNG", optimize=True
    )
    return base64.b64encode(smaller.getvalue()).decode()
