"""Where the lessons and data are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
DATA = _ROOT / "data"

# Set in the kernel while a notebook is recorded: explorers then leave a picture, not a widget.
RECORDING = "RETRYLAB_RECORDING"
