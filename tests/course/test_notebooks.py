"""What makes `pytest --nbval` strict, and the proof that it can fail."""

import logging
import re

import nbformat
import pytest

from tests.lessons import code_cells, lesson, run_cell
from tests.support import LESSONS, ROOT, copy_project, python, replace_once


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_nothing_escapes_comparison_and_every_picture_is_stored(path):
    text = path.read_text(encoding="utf-8")
    cells = code_cells(path)
    # nbval relaxes a cell for a comment or for a tag. Lesson 12 names the tool itself.
    assert not re.search("NBVAL_|PYTEST_VALIDATE|widget-(view|state)", text)
    assert {tag for cell in cells for tag in cell.metadata.get("tags", [])} == {"exercise"}
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        data = output.get("data", {})
        assert "<td>...</td>" not in data.get("text/html", "")
        assert ("image/png" in data) == ("[chart data " in data.get("text/plain", ""))


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_links_lead_to_lessons(path):
    prose = "".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    assert set(re.findall(r"\]\((\w+\.ipynb)\)", prose)) <= {other.name for other in LESSONS}


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_going_back_to_a_cell_shows_what_it_showed_before(path, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.root, "handlers", [])
    cells, names = code_cells(path), {"__name__": "__main__"}

    def shown(cell):
        return repr(run_cell(cell.source, names)), capsys.readouterr().out

    first = [shown(cell) for cell in cells]
    assert [shown(cell) for cell in reversed(cells)] == first[::-1]


def nbval(folder, number):
    notebook = lesson(number).relative_to(ROOT)
    return python(
        "-m", "pytest", "--nbval", "--nbval-current-env", notebook, cwd=folder, check=False
    )


def test_an_unbroken_copy_passes(tmp_path):
    assert nbval(copy_project(tmp_path), "03").returncode == 0


@pytest.mark.parametrize(
    ("number", "old", "new"),
    [
        pytest.param("03", "min(timeout, rule.total - start)", "timeout", id="no clamp"),
        pytest.param("02", "min(value * multiplier, cap)", "value * multiplier", id="no cap"),
        pytest.param("04", "return pick(1, delay, draw)", "return delay", id="no jitter"),
    ],
)
def test_a_broken_rule_fails_the_notebooks(tmp_path, number, old, new):
    replace_once(copy_project(tmp_path) / "retrylab" / "core" / "rule.py", old, new)
    result = nbval(tmp_path, number)
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout
