import re

import nbformat
import pytest

import retrylab as rl
from retrylab.rpc.guide import examples
from tests.lessons import code_cells, lesson
from tests.support import LESSONS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COVERAGE = re.findall(
    r"^\| ([^|]+) \| (\d\d) \| ([^|]+) \| ([^|]+) \|$",
    (ROOT / "docs" / "coverage.md").read_text(encoding="utf-8"),
    re.MULTILINE,
)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        exec(example, names)
    links = re.findall(r"\]\(([^)#]+)[^)]*\)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_lists_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`rl\.(\w+)", text)) == set(rl.__all__)


@pytest.mark.parametrize(("scenario", "number", "code", "result"), COVERAGE, ids=lambda t: t[:25])
def test_a_lesson_runs_each_documented_scenario(scenario, number, code, result):
    if code == "In the text":
        cells = nbformat.read(lesson(number), as_version=4).cells
        assert result.strip("`") in " ".join(c.source for c in cells if c.cell_type == "markdown")
        return
    shown = [
        output.get("text") or output.data["text/plain"]
        for cell in code_cells(lesson(number))
        if code.strip("`") in cell.source
        for output in cell.outputs
    ]
    assert result.strip("`") in " ".join(" ".join(shown).split())


def test_the_table_is_whole_and_every_example_of_the_guide_is_compared():
    assert len(COVERAGE) == 63
    code = "".join(cell.source for path in LESSONS for cell in code_cells(path))
    assert [name for name in examples() if f'rl.guide("{name}").compare' not in code] == []
