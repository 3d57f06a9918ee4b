"""The books of a run, kept compactly: there can be millions of deliveries."""

from struct import Struct

from ..core.outage import Outage

RESULTS = ("ok", "discarded", "error", "nack", "timeout", "crash", "ack_lost", "not_started")
OK, DISCARDED, ERROR, NACK, TIMEOUT, CRASH, ACK_LOST, NOT_STARTED = range(len(RESULTS))
OUTCOMES = ("acknowledged", "dropped", "expired", "dead_lettered")
ACKNOWLEDGED, DROPPED, EXPIRED, DEAD_LETTERED = range(len(OUTCOMES))
COLUMNS = ("event", "number", "start_ms", "end_ms", "result", "logged_status", "error")
ROW = Struct(f"{len(COLUMNS)}q")
NO_ERROR = -1
_MOST_MESSAGES = 200


class Log:
    def __init__(self, events: int) -> None:
        self.deliveries = bytearray()  # ROW after ROW
        self.outcomes = [-1] * events
        self.settled_ms = [0] * events
        self.completions = [0] * events  # how often the handler ran to its end, heard of or not
        self.overruns: dict[tuple[int, int], int] = {}  # (event, number) -> when it really ended
        self.errors: list[BaseException] = []
        self.error_names: list[str] = []
        self.outages: dict[Outage, None] = {}  # a set with an order
        self._known: dict[object, int] = {}

    @property
    def outage_end_ms(self) -> int:
        return max((outage.end_ms for outage in self.outages), default=0)

    def keep(self, error: BaseException) -> int:
        """Keep the first exception with each message. Past a limit, the first of each type."""
        key: object = (type(error), str(error))
        if (index := self._known.get(key)) is not None:
            return index
        name = f"{type(error).__name__}: {error}"
        if len(self.errors) >= _MOST_MESSAGES:
            key, name = type(error), type(error).__name__
        if key not in self._known:
            self._known[key] = len(self.errors)
            self.errors.append(error)
            self.error_names.append(name)
        return self._known[key]
