"""The course as assignments for nbgrader."""

from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from .checking import CHECK, check_in, solution
from .workspace import lessons

_NBGRADER_CONFIG = """\
c = get_config()
c.CourseDirectory.course_id = "retrylab"
c.ClearSolutions.code_stub = {"python": ""}  # each exercise brings its own starting point
c.ExecutePreprocessor.timeout = 300
"""


def nbgrader_files() -> dict[Path, str]:
    """A course folder with one assignment for each lesson, and one point for each exercise."""
    files = {Path("nbgrader_config.py"): _NBGRADER_CONFIG}
    for path in lessons():
        notebook = nbformat.read(path, as_version=4)
        for index, cell in reversed(list(enumerate(notebook.cells))):
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
            if found := check_in(cell):
                name, base = found[1], {"schema_version": 3, "task": False}
                solved = CHECK.sub("", solution(name).source)
                hidden = f"### BEGIN SOLUTION\n{solved}### END SOLUTION\n"
                cell.source = cell.source.replace(found[0], hidden + found[0])
                cell.metadata.nbgrader = base | {"grade_id": name, "solution": True}
                cell.metadata.nbgrader |= {"grade": False, "locked": False}
                test = new_code_cell(f"feedback = {found[0]}\nassert feedback, feedback")
                test.metadata.nbgrader = base | {"grade_id": f"{name}_test", "solution": False}
                test.metadata.nbgrader |= {"grade": True, "locked": True, "points": 1}
                notebook.cells.insert(index + 1, test)
        files[Path("source", path.stem, path.name)] = nbformat.writes(notebook)
    return files
