"""What `verify` found."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from ..core.checks import whole_number

if TYPE_CHECKING:
    import pandas as pd


class Happening(NamedTuple):
    delivery: int  # 0 for the clean-up job
    kind: str  # "start", "step", "fault", "error" or "ack"
    target: str  # the service that a step calls
    text: str

    def __str__(self) -> str:
        who = f"Delivery {self.delivery}" if self.delivery else "Afterwards"
        return f"{who}: {self.text}" + f" ({self.target})" * (self.target not in ("", "your code"))


@dataclass(frozen=True, repr=False)
class Verdict:
    """True only if the rule held in every schedule, and the search was complete."""

    status: str  # "holds", "duplicate", "lost", "broken" (a rule of your own) or "inconclusive"
    reason: str
    schedules: int
    faults: tuple[str, ...] = ()  # those that the counterexample needs
    steps: tuple[Happening, ...] = ()
    shown: int | None = None

    @property
    def holds(self) -> bool:
        return self.status == "holds"

    def __bool__(self) -> bool:
        return self.holds

    def assert_holds(self) -> None:
        """For tests: fail with the whole counterexample."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(repr(self))

    @property
    def headline(self) -> str:
        cause = f" after {' and '.join(self.faults)}" if self.faults else ""
        word = {"lost": "Effect lost", "broken": "Rule broken"}.get(self.status)
        return f"{word or self.status.capitalize()}{cause}: {self.reason}"

    def up_to(self, step: int) -> "Verdict":
        """The same verdict, with a chart that stops at this step."""
        return replace(self, shown=whole_number("step", step, 1, len(self.steps)))

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.steps, columns=Happening._fields)

    def __repr__(self) -> str:
        steps = [f"{number:>3}. {step}" for number, step in enumerate(self.steps, start=1)]
        return "\n".join([self.headline, *steps])
