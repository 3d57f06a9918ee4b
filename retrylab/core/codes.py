"""gRPC status codes, and how gax-java maps them to and from HTTP."""

from enum import StrEnum
from numbers import Integral
from reprlib import repr as brief

from .checks import whole_number
from .words import did_you_mean


class Code(StrEnum):
    """A status code. `Code("unavailable")` and `Code(14)` both give `Code.UNAVAILABLE`."""

    # In the order of their numbers, 0 to 16.
    OK = "OK"
    CANCELLED = "CANCELLED"
    UNKNOWN = "UNKNOWN"
    INVALID_ARGUMENT = "INVALID_ARGUMENT"
    DEADLINE_EXCEEDED = "DEADLINE_EXCEEDED"
    NOT_FOUND = "NOT_FOUND"
    ALREADY_EXISTS = "ALREADY_EXISTS"
    PERMISSION_DENIED = "PERMISSION_DENIED"
    RESOURCE_EXHAUSTED = "RESOURCE_EXHAUSTED"
    FAILED_PRECONDITION = "FAILED_PRECONDITION"
    ABORTED = "ABORTED"
    OUT_OF_RANGE = "OUT_OF_RANGE"
    UNIMPLEMENTED = "UNIMPLEMENTED"
    INTERNAL = "INTERNAL"
    UNAVAILABLE = "UNAVAILABLE"
    DATA_LOSS = "DATA_LOSS"
    UNAUTHENTICATED = "UNAUTHENTICATED"

    def __repr__(self) -> str:
        return repr(self.value)

    @classmethod
    def _missing_(cls, value: object) -> "Code":
        return to_code("code", value)

    @property
    def number(self) -> int:
        return _NUMBERS[self]

    @property
    def http_status(self) -> int:
        """The HTTP status that stands for this code. Not the inverse of `from_http`."""
        return _TO_HTTP[self]

    @classmethod
    def from_http(cls, status: int) -> "Code":
        """The code that an HTTP/JSON client sees for a response status."""
        status = whole_number("status", status, 0, 999)
        by_class = {2: cls.OK, 4: cls.FAILED_PRECONDITION, 5: cls.INTERNAL}
        return _FROM_HTTP.get(status, by_class.get(status // 100, cls.UNKNOWN))


CODES = tuple(Code)
# The request itself is at fault, so sending it again changes nothing.
PERMANENT = frozenset(
    {
        Code.INVALID_ARGUMENT,
        Code.NOT_FOUND,
        Code.ALREADY_EXISTS,
        Code.PERMISSION_DENIED,
        Code.FAILED_PRECONDITION,
        Code.OUT_OF_RANGE,
        Code.UNIMPLEMENTED,
        Code.DATA_LOSS,
    }
)
_NUMBERS = {code: number for number, code in enumerate(CODES)}
_FROM_HTTP = {
    400: Code.INVALID_ARGUMENT,
    401: Code.UNAUTHENTICATED,
    403: Code.PERMISSION_DENIED,
    404: Code.NOT_FOUND,
    409: Code.ABORTED,
    416: Code.OUT_OF_RANGE,
    429: Code.RESOURCE_EXHAUSTED,
    499: Code.CANCELLED,
    501: Code.UNIMPLEMENTED,
    503: Code.UNAVAILABLE,
    504: Code.DEADLINE_EXCEEDED,
}
_TO_HTTP = {code: status for status, code in _FROM_HTTP.items()} | {
    Code.OK: 200,
    Code.FAILED_PRECONDITION: 400,
    Code.OUT_OF_RANGE: 400,
    Code.ALREADY_EXISTS: 409,
    Code.UNKNOWN: 500,
    Code.INTERNAL: 500,
    Code.DATA_LOSS: 500,
}


def to_code(field: str, value: object) -> Code:
    """Read a code given by name, in any case, or by number."""
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise TypeError(f"{field} takes a status name or number, not {brief(value)}.")
    text = str(value).strip().upper()[:50]
    if text in Code.__members__:
        return Code[text]
    if text.isdecimal() and int(text) < len(CODES):
        return CODES[int(text)]
    if text.isdecimal() and 100 <= int(text) <= 599:
        advice = f"As an HTTP status it means {Code.from_http(int(text))}; write that."
    elif "," in text:
        advice = 'Give several codes as a set: {"UNAVAILABLE", "ABORTED"}.'
    elif guess := did_you_mean(text, CODES):
        advice = guess.strip()
    else:
        advice = f"Use a number from 0 to 16, or one of: {', '.join(CODES)}."
    raise ValueError(f"{field}: {brief(value)} is not a status code. {advice}")
