"""A learner's own copy of the course. A file that is already there is never overwritten."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from ..resources import DATA, NOTEBOOKS

FIRST_LESSON = "00_start_here.ipynb"


def lessons() -> list[Path]:
    return sorted(NOTEBOOKS.glob("*.ipynb"))


def copy_course(folder: Path) -> int:
    """Add the lessons and data that the folder lacks, and return how many files that was."""
    files = {Path(lesson.name): lesson for lesson in lessons()}
    if folder.resolve() != NOTEBOOKS:  # where authors edit the originals
        data = [path for name in ("samples", "incident") for path in (DATA / name).iterdir()]
        files |= {"data" / path.relative_to(DATA): path for path in data if path.is_file()}
    added = 0
    for name, original in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), (folder / name).open("xb") as copy:
            copy.write(original.read_bytes())
            added += 1
    return added


def set_aside(folder: Path, lesson: str) -> Path | None:
    """Rename a learner's copy of a lesson, given by number or name, so that it is copied afresh."""
    wanted = lesson and Path(lesson).stem.zfill(2)
    names = [path.name for path in lessons() if wanted in (path.name[:2], path.stem)]
    if not names:
        raise ValueError(f"There is no lesson {lesson!r}. Give its number, such as 03.")
    if folder.resolve() == NOTEBOOKS:
        raise ValueError(f"{folder} holds the originals, so there is nothing to reset them from.")
    mine = folder / names[0]
    spares = (mine.with_stem(f"{mine.stem}_saved_{n}") for n in count(1))
    return mine.rename(next(s for s in spares if not s.exists())) if mine.exists() else None
