import re

import pytest

import retrylab as rl
from retrylab.course.checking import judges
from tests.course.wrong_answers import SLIPS
from tests.lessons import code_cells, run_cell
from tests.support import LESSONS, ROOT

CELLS = {
    re.search(r'rl\.check\(\s*"(\w+)"', cell.source)[1]: cell.source
    for path in LESSONS
    for cell in code_cells(path)
    if "exercise" in cell.metadata.get("tags", [])
}


def feedback(source):
    return run_cell(source, {"rl": rl})


def test_each_exercise_has_a_cell_a_judge_a_solution_and_a_slip():
    solutions = {path.stem for path in (ROOT / "notebooks" / "solutions").glob("*.py")}
    assert set(CELLS) == set(judges()) == solutions == set(SLIPS)


@pytest.mark.parametrize("name", CELLS)
def test_accepts_the_solution(name):
    assert repr(feedback(rl.solution(name).source)).startswith("Correct. ")


@pytest.mark.parametrize("name", CELLS)
def test_rejects_the_cell_as_it_is_handed_out(name):
    assert repr(feedback(CELLS[name])).startswith("Not yet. ")


@pytest.mark.parametrize(
    ("name", "old", "new", "hint"), [(name, *slip) for name in SLIPS for slip in SLIPS[name]]
)
def test_a_slip_gets_its_hint(name, old, new, hint):
    source = rl.solution(name).source
    assert old in source
    result = feedback(source.replace(old, new))
    assert not result.passed
    assert hint in result.message


@pytest.mark.parametrize("name", CELLS)
def test_nonsense_never_stops_run_all(name):
    for answer in (None, 5, "text", [], {}, lambda *_: 1 / 0, lambda *_: "text", lambda: None):
        assert not rl.check(name, answer).passed


def test_a_learners_text_stays_text():
    page = rl.check("should_retry", lambda *_: "<script>")._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
