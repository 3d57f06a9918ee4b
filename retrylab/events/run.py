"""The result of `deliver`: what the platform logged, and what really happened."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.checks import one_of
from ..core.durations import roughly
from ..core.outage import Outage
from ..core.words import two_columns
from . import log, wire
from .event import PROJECT, SUBSCRIPTION, Event
from .handlers import Handler
from .policy import EventPolicy
from .publishing import Message
from .schedule import poison

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Setup:
    """The arguments of `deliver`, checked."""

    handler: Handler
    policy: EventPolicy
    events: int | Event | Sequence[Event]
    over_ms: int
    outage: Outage
    cannot_start: Outage
    crash_rate: float
    lost_ack_rate: float
    seed: int
    signature: str | None


class Delivery(NamedTuple):
    number: int
    start_ms: int
    end_ms: int
    result: str
    logged_status: int
    worked_until_ms: int


class Run:
    """Times are in ms from the first publication."""

    def __init__(self, setup: Setup, messages: list[Message], books: log.Log) -> None:
        self.setup, self.messages, self.log = setup, messages, books
        self.rows = np.frombuffer(books.deliveries, np.int64).reshape(-1, len(log.COLUMNS))

    def column(self, name: str) -> NDArray[np.int64]:
        return self.rows[:, log.COLUMNS.index(name)]

    def count(self, outcome: str) -> int:
        """How many events ended as "acknowledged", "dropped", "expired" or "dead_lettered"."""
        return self.log.outcomes.count(log.OUTCOMES.index(one_of("outcome", outcome, log.OUTCOMES)))

    @property
    def fates(self) -> str:
        """The outcomes in words: "98 acknowledged, 2 expired"."""
        fates = [f"{n:,} {name}" for name in log.OUTCOMES if (n := self.count(name))]
        return ", ".join(fates).replace("_", "-")

    def _results(self, result: int) -> int:
        return int(np.count_nonzero(self.column("result") == result))

    @property
    def invocations(self) -> int:
        """Every delivery, whether or not the handler got to run."""
        return len(self.rows)

    @property
    def lost(self) -> int:
        """Events whose work was never finished, and of which no dead letter is kept."""
        fates = zip(self.log.outcomes, self.log.completions, strict=True)
        return sum(not done and outcome != log.DEAD_LETTERED for outcome, done in fates)

    @property
    def discarded(self) -> int:
        """Events that one of retrylab's guards acknowledged without doing their work."""
        return self._results(log.DISCARDED)

    @property
    def duplicates(self) -> int:
        """How often a handler ran to its end for an event that it had finished before."""
        return sum(max(done - 1, 0) for done in self.log.completions)

    @property
    def recovery_ms(self) -> int | None:
        """From the end of the outage until the last event that it held up succeeded."""
        end, retried = self.log.outage_end_ms, self.column("number") > 1
        published = np.array([message.published_ms for message in self.messages])
        held_up = retried & (self.column("result") == log.OK)
        held_up &= published[self.column("event")] < end
        return max(int(self.column("end_ms")[held_up].max()) - end, 0) if held_up.any() else None

    @property
    def longest_outage_ms(self) -> int:
        """The longest outage that an event published at its start would survive."""
        return poison(self.setup.policy).last_delivery_ms

    @property
    def errors(self) -> list[BaseException]:
        """The first exception with each message. Raise one to read its traceback."""
        return self.log.errors

    @cached_property
    def dead_letters(self) -> list[Event]:
        """New messages, with new ids and times. Pass them to `deliver` to replay them."""
        fates = zip(self.messages, self.log.outcomes, strict=True)
        return [self._dead_letter(m) for m, outcome in fates if outcome == log.DEAD_LETTERED]

    def _dead_letter(self, message: Message) -> Event:
        event, prefix = message.fresh(0), "CloudPubSubDeadLetterSource"
        age = timedelta(milliseconds=self.log.settled_ms[message.index] - message.published_ms)
        assert event.time is not None
        origin = {
            f"{prefix}DeliveryCount": str(message.made),
            f"{prefix}Subscription": SUBSCRIPTION.rpartition("/")[2],
            f"{prefix}SubscriptionProject": PROJECT,
            f"{prefix}TopicPublishTime": wire.timestamp(event.time),
        }
        return replace(
            event,
            id=f"dead-{message.index + 1}",
            source=f"{event.source}-dead",
            time=event.time + age,
            attributes=event.attributes | origin,
        )

    @property
    def assumptions(self) -> list[str]:
        """The guesses that this result rests on."""
        policy = self.setup.policy
        retried = policy.retry or self.invocations > len(self.messages)
        rests_on = {
            "backoff": retried and policy.min_backoff_ms != policy.max_backoff_ms,
            "legacy": retried and policy.legacy,
            "immediate": retried and policy.rule.initial_delay != policy.min_backoff_ms,
            "push": retried and policy.kind == "subscription" and policy.push,
            "edge": self.count("expired"),
            "overrun": self._results(log.TIMEOUT),
            "crash": self._results(log.CRASH) and not policy.retry,
            "dead letter": retried and policy.dead_letters_after,
        }
        return [words for name, words in policy.assumptions.in_words().items() if rests_on[name]]

    def history(self, index: int) -> list[Delivery]:
        """The deliveries of the event at this position."""
        rows, overruns = self.rows[self.column("event") == index].tolist(), self.log.overruns
        return [
            Delivery(
                number, start, end, log.RESULTS[result], status, overruns.get((index, number), end)
            )
            for _, number, start, end, result, status, _ in rows
        ]

    @cached_property
    def deliveries(self) -> "pd.DataFrame":
        """One row for each delivery. `end_ms` is when the platform stopped waiting."""
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=log.COLUMNS)
        overruns = self.log.overruns
        until, late = frame["end_ms"].to_numpy(copy=True), self.column("result") == log.TIMEOUT
        until[late] = [overruns.get((row[0], row[1]), row[3]) for row in self.rows[late].tolist()]
        frame["worked_until_ms"] = until
        frame["result"] = pd.Categorical.from_codes(self.column("result"), pd.Index(log.RESULTS))
        frame["error"] = pd.Index([*self.log.error_names, ""]).take(self.column("error"))
        frame = frame.sort_values(["start_ms", "event"], kind="stable", ignore_index=True)
        frame.insert(0, "event_id", self.outcomes["event_id"].array.take(frame.pop("event")))
        return frame

    @cached_property
    def outcomes(self) -> "pd.DataFrame":
        """One row for each event. `completions` counts the times that its handler finished."""
        import pandas as pd

        return pd.DataFrame(
            {
                "event_id": [message.event.id for message in self.messages],
                "outcome": pd.Categorical.from_codes(self.log.outcomes, pd.Index(log.OUTCOMES)),
                "deliveries": [message.made for message in self.messages],
                "completions": self.log.completions,
                "published_ms": [message.published_ms for message in self.messages],
                "settled_ms": self.log.settled_ms,
            }
        )

    def to_frame(self) -> "pd.DataFrame":
        return self.deliveries

    def __repr__(self) -> str:
        discarded, recovery = self.discarded, self.recovery_ms
        lines = {
            "Events": self.fates,
            "Invocations": f"{self.invocations:,}",
            "Lost": f"{self.lost:,}" + (f" ({discarded:,} discarded by a guard)" * bool(discarded)),
            "Duplicates": f"{self.duplicates:,}",
            "Recovered": recovery is not None and f"{roughly(recovery)} after the outage",
            "Would survive": self.longest_outage_ms
            and f"an outage of {roughly(self.longest_outage_ms)}",
            "First error": next(iter(self.log.error_names), ""),
            "Assumed": "\n".join(self.assumptions),
        }
        return two_columns(lines)
