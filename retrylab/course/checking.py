"""Check a learner's answer by what it does, and show a solution on request."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from inspect import getmembers, isfunction
from pkgutil import iter_modules
from typing import Any

from ..core.checks import one_of
from ..core.quiet import quietly
from ..resources import NOTEBOOKS
from . import exercises
from .exercises import BLANK, NotYet

CHECK = re.compile(r'^rl\.check\(\s*"(\w+)".*', re.MULTILINE | re.DOTALL)  # to the end of its cell


@dataclass(frozen=True, repr=False)
class Feedback:
    exercise: str
    passed: bool
    message: str

    @property
    def _verdict(self) -> str:
        return "Correct." if self.passed else "Not yet."

    @property
    def _offer(self) -> str:
        return "" if self.passed else f'For a solution, run rl.solution("{self.exercise}").'

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self._verdict} {self.message}\n{self._offer}".rstrip()

    def _repr_html_(self) -> str:
        colour = "#009E73" if self.passed else "#E69F00"
        first, _, story = html.escape(self.message, quote=False).partition("\n")
        return (
            f'<div style="border-left: 4px solid {colour}; padding: 4px 12px">'
            f"<b>{self._verdict}</b> {first}{story and f'<pre>{story}</pre>'}"
            f"<div>{self._offer}</div></div>"
        )


@dataclass(frozen=True, repr=False)
class Solution:
    source: str

    def __repr__(self) -> str:
        return self.source

    def _repr_markdown_(self) -> str:
        return f"```python\n{self.source}```"


def check(exercise: str, answer: object) -> Feedback:
    """Try an answer on several inputs. A wrong or missing one gets a hint, and raises nothing."""
    judge = judges()[one_of("exercise", exercise, judges())]
    try:
        if answer is ...:
            raise NotYet(BLANK)
        with quietly():
            return Feedback(exercise, True, judge(answer))
    except NotYet as hint:
        return Feedback(exercise, False, str(hint))
    except (TypeError, ValueError) as refusal:  # retrylab's own, which name the cause
        return Feedback(exercise, False, str(refusal))


def solution(exercise: str) -> Solution:
    """A worked solution, ready to paste over the exercise's cell."""
    path = NOTEBOOKS / "solutions" / f"{one_of('exercise', exercise, judges())}.py"
    return Solution(path.read_text(encoding="utf-8"))


def check_in(cell: Any) -> re.Match[str] | None:
    """The call of `check` that ends an exercise's cell. Its first group is the name."""
    return CHECK.search(cell.source) if "exercise" in cell.metadata.get("tags", []) else None


@cache
def judges() -> dict[str, Callable[[Any], str]]:
    """Each public function of a module in `exercises` judges the exercise of its name."""
    modules = [
        import_module(f"{exercises.__name__}.{found.name}")
        for found in iter_modules(exercises.__path__)
    ]
    return {
        name: function
        for module in modules
        for name, function in getmembers(module, isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    }
