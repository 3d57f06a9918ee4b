"""Check a learner's answer by what it does, and show a solution on request."""

import html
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


@dataclass(frozen=True, repr=False)
class Feedback:
    exercise: str
    passed: bool
    message: str

    def _parts(self) -> tuple[str, str]:
        if self.passed:
            return "Correct.", self.message
        return "Not yet.", f'{self.message}\nFor a solution, run rl.solution("{self.exercise}").'

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return " ".join(self._parts())

    def _repr_html_(self) -> str:
        verdict, message = self._parts()
        style = (
            f"border-left: 4px solid {'#009E73' if self.passed else '#E69F00'}; padding: 4px 12px"
        )
        first, _, rest = html.escape(message, quote=False).partition("\n")
        *story, last = rest.split("\n") if not self.passed else [*rest.splitlines(), ""]
        body = first + "<pre>{}</pre>".format("\n".join(story)) * bool(story) + f"<div>{last}</div>"
        return f'<div style="{style}"><b>{verdict}</b> {body}</div>'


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
