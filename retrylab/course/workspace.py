"""A learner's own copy of the lessons."""

from contextlib import suppress
from pathlib import Path

from ..resources import NOTEBOOKS

FIRST_LESSON = "00_start_here.ipynb"


def copy_lessons(folder: Path) -> None:
    """Add the lessons that the folder lacks. A file that is already there is never touched."""
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in NOTEBOOKS.glob("*.ipynb"):
        with suppress(FileExistsError), (folder / lesson.name).open("xb") as copy:
            copy.write(lesson.read_bytes())
