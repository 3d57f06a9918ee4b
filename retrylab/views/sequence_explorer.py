"""A slider that steps through a counterexample."""

from collections.abc import Sequence

from ..idempotency.verdict import Verdict
from .controls import slider
from .explorer import Explorer, Values
from .figure import Figure
from .sequence_chart import figure


def explore_verdict(verdict: Verdict, front: Sequence[str] | None) -> Explorer:
    def draw(values: Values) -> tuple[Figure, str]:
        return figure(verdict.up_to(values["step"])), f"verdict.up_to({values['step']})"

    figure(verdict)  # says why, if there is nothing to step through
    steps = range(1, len(verdict.steps) + 1)
    start = verdict.shown or steps[-1]
    return Explorer(draw, {"step": slider("step", start, steps)}, front or ["step"])
