import json

import nbformat
import pytest
from jupyterlab.labapp import LabApp

from retrylab.cli import main
from retrylab.resources import DATA
from tests.lessons import write_notebook
from tests.support import LESSONS


@pytest.fixture
def launched(monkeypatch, tmp_path):
    options = []
    monkeypatch.setattr(LabApp, "launch_instance", options.extend)
    monkeypatch.chdir(tmp_path)
    return options


def test_lab_adds_missing_lessons_and_keeps_the_learners_work(launched, tmp_path):
    folder = tmp_path / "retrylab-course"
    assert main(["lab"]) == 0
    (folder / LESSONS[0].name).write_text("my work")
    (folder / LESSONS[1].name).unlink()
    assert main(["lab"]) == 0
    assert (folder / LESSONS[0].name).read_text() == "my work"
    assert (folder / LESSONS[1].name).read_bytes() == LESSONS[1].read_bytes()


def test_lab_hands_its_options_to_jupyterlab(launched, tmp_path):
    assert main(["lab", "--port", "8899"]) == 0
    assert launched[-2:] == ["--port", "8899"]
    assert [path.name for path in tmp_path.iterdir()] == ["retrylab-course"]


def test_lab_on_a_file_says_so(launched, tmp_path, capsys):
    (tmp_path / "taken").touch()
    assert main(["lab", "taken"]) == 2
    assert "taken" in capsys.readouterr().err


def test_reset_keeps_every_old_copy(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "data" / "incident" / "ledger.csv").exists()
    mine = tmp_path / LESSONS[3].name
    for work, lesson in [("first", "3"), ("second", mine.name)]:
        mine.write_text(work)
        assert main(["init", str(tmp_path), "--reset", lesson]) == 0
    assert [path.read_text() for path in sorted(tmp_path.glob("*saved*"))] == ["first", "second"]
    assert mine.read_bytes() == LESSONS[3].read_bytes()
    for no_lesson in ("99", "-1", ""):
        assert main(["init", str(tmp_path), "--reset", no_lesson]) == 2


def test_reset_restores_a_deleted_lesson(tmp_path):
    assert main(["init", str(tmp_path), "--reset", "03"]) == 0
    assert (tmp_path / LESSONS[3].name).read_bytes() == LESSONS[3].read_bytes()


@pytest.mark.parametrize("command", ["lab", "init", "export", "review", "record"])
def test_an_empty_path_is_not_the_current_folder(command, launched, capsys):
    with pytest.raises(SystemExit):
        main([command, ""])
    assert "the path is empty" in capsys.readouterr().err


@pytest.mark.parametrize("time", ["", "-5s", "nan", "1e400s", "45"])
def test_review_names_a_bad_handler_time(time, capsys):
    assert main(["review", str(DATA / "samples/subscription.yaml"), f"--handler-time={time}"]) == 2
    assert "handler_time is" in capsys.readouterr().err


@pytest.mark.parametrize("content", [b"", b"\xff\xfe", b"\xef\xbb\xbf\r\n", b"# to do"])
def test_review_does_not_pass_an_empty_file(content, tmp_path, capsys):
    (tmp_path / "out.txt").write_bytes(content)
    assert main(["review", str(tmp_path / "out.txt")]) == 2
    assert "empty" in capsys.readouterr().out.rpartition("out.txt")[2]


def test_doctor_passes_here(capsys):
    assert main(["doctor"]) == 0
    assert capsys.readouterr().out.count("ok  ") == 5


def test_doctor_names_each_fault_and_its_fix(tmp_path, monkeypatch, capsys):
    kernel = tmp_path / "kernels" / "python3" / "kernel.json"
    config = tmp_path / "labconfig" / "page_config.json"
    for path, content in [
        (kernel, {"argv": ["no-such-python"], "display_name": "old", "language": "python"}),
        (config, {"disabledExtensions": {"anywidget": True}}),
    ]:
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(content))
    for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr("importlib.metadata.requires", lambda _: ["pandas>=99"])
    assert main(["doctor"]) == 1
    said = capsys.readouterr().out
    assert said.count("FAILED") == said.count("Fix:") == 3
    for fix in ("pandas>=99 is needed", "ipykernel install", "labextension enable anywidget"):
        assert fix in said


def notebook_with(folder, *sources):
    return write_notebook(folder / "mine.ipynb", sources)


def test_record_keeps_a_picture_in_place_of_a_widget(tmp_path):
    path = notebook_with(tmp_path, "import retrylab as rl", "rl.explore(rl.RetrySettings())")
    assert main(["record", str(tmp_path)]) == 0
    [output] = nbformat.read(path, as_version=4).cells[1].outputs
    assert set(output.data) == {"text/plain", "image/png"}


def test_record_leaves_a_failing_notebook_alone(tmp_path, capsys):
    path = notebook_with(tmp_path, "1 / 0")
    before = path.read_bytes()
    assert main(["record", str(path)]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "content",
    [b"", b"hi", b"\xff\xfe", b"{}", b"[1]", b'{"nbformat": 4, "cells": 3, "metadata": {}}'],
)
def test_record_names_a_file_that_is_no_notebook(content, tmp_path, capsys):
    (path := tmp_path / "odd.ipynb").write_bytes(content)
    assert main(["record", str(path)]) == 2
    assert "odd.ipynb is not a notebook" in capsys.readouterr().err
    assert path.read_bytes() == content
