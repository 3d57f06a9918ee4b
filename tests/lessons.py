"""Run lesson cells in the test's own process, to get at the objects that they show."""

import ast
import logging
from contextlib import chdir
from functools import cache
from tempfile import TemporaryDirectory
from unittest.mock import patch

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from tests.support import LESSONS


def lesson(number):
    [path] = [path for path in LESSONS if path.name.startswith(number)]
    return path


def code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def write_notebook(path, sources, **metadata):
    nbformat.write(new_notebook(cells=list(map(new_code_cell, sources)), metadata=metadata), path)
    return path


def run_cell(source, names):
    """The value of the last expression, as a notebook would show it."""
    tree = ast.parse(source)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<cell>", "exec"), names)
    return last and eval(compile(ast.Expression(last.value), "<cell>", "eval"), names)


@cache
def run_lesson(path):
    """What each cell showed, and the names that the lesson left behind."""
    names = {"__name__": "__main__"}
    with TemporaryDirectory() as folder, chdir(folder), patch.object(logging.root, "handlers", []):
        return [run_cell(cell.source, names) for cell in code_cells(path)], names
