import os
import shutil
import sysconfig

import nbformat
from nbgrader.api import Gradebook

import retrylab as rl
from retrylab.cli import main
from tests.lessons import lesson
from tests.support import ROOT, python


def test_solutions_are_left_out_unless_asked_for_and_nothing_is_overwritten(tmp_path):
    assert main(["export", str(tmp_path)]) == 0
    page = tmp_path / f"{lesson('00').stem}.html"
    assert "5101ms" not in page.read_text(encoding="utf-8")
    assert ".ipynb" not in page.read_text(encoding="utf-8")
    assert main(["export", str(tmp_path), "--solutions"]) == 2
    assert main(["export", str(tmp_path), "--solutions", "--force"]) == 0
    assert "5101ms" in page.read_text(encoding="utf-8")


def test_nbgrader_gives_a_solved_lesson_full_marks_and_a_blank_one_none(tmp_path, monkeypatch):
    # nbgrader runs `alembic` by name, and the README's command does not activate the environment.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    name = lesson("02").stem
    assert main(["export", str(tmp_path), "--nbgrader"]) == 0
    python("-m", "nbgrader", "generate_assignment", name, cwd=tmp_path, PYTHONPATH=str(ROOT))
    for student in ("blank", "solved"):
        shutil.copytree(tmp_path / "release", tmp_path / "submitted" / student)
    path = tmp_path / "submitted" / "solved" / name / f"{name}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if (about := cell.metadata.get("nbgrader", {})).get("solution"):
            assert "import retrylab" not in cell.source  # the solution was taken out
            cell.source = rl.solution(about["grade_id"]).source
    nbformat.write(notebook, path)
    python("-m", "nbgrader", "autograde", name, cwd=tmp_path, PYTHONPATH=str(ROOT))
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}", "retrylab") as book:
        marks = [book.find_submission(name, student) for student in ("blank", "solved")]
        assert [(each.score, each.max_score) for each in marks] == [(0, 3), (3, 3)]


def test_the_incidents_data_is_what_its_script_writes(tmp_path):
    folder = ROOT / "data" / "incident"
    python(folder / "generate.py", tmp_path)
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert written == {path.name: path.read_bytes() for path in folder.glob("*.csv")}
