"""A payment API whose idempotency keys behave as Stripe documents for its API v1."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.checks import whole_number
from ..core.running import RUNNING, Step, note_effect, note_expiry, sandboxed

KEY_LIFE_MS = 24 * 3_600_000  # assumption: Stripe says that a key may be pruned after this
_LATENCY_MS = 200


class PaymentError(Exception):
    pass


class Charge(NamedTuple):
    id: int
    order: object
    amount: int


@dataclass
class _Use:
    """The first request made with a key."""

    request: tuple[object, int]
    expires_ms: int
    charge: Charge | None  # None if it failed
    under_way: bool = False


@dataclass
class _Books:
    failures: int = 0
    last_id: int = 0
    charges: dict[int, Charge] = field(default_factory=dict)
    keys: dict[str, _Use] = field(default_factory=dict)


class Payments:
    def __init__(self) -> None:
        self._own = _Books()

    @property
    def _books(self) -> _Books:
        return sandboxed(self._own, _copy)

    @property
    def charges(self) -> list[Charge]:
        """Those that have not been refunded."""
        return list(self._books.charges.values())

    def fail_next(self) -> None:
        """Make the next new request end in a 500."""
        self._books.failures += 1

    def charge(self, order: object, amount: int, *, key: str | None = None) -> Charge:
        """Take the money. A request that repeats a key gets that key's first answer."""
        whole_number("amount", amount, 1, 10**12)
        if key is not None and not (isinstance(key, str) and 0 < len(key) <= 255):
            raise PaymentError("400: a key is text of 1 to 255 characters.")
        books = self._books
        with Step("payments", f"charge {amount}{' with a key' * bool(key)}") as step:
            now = time.time_ns() // 1_000_000
            use = books.keys.get(key) if key else None
            if use and use.expires_ms > now:
                step.result = "replayed"
                return _replay(use, (order, amount))
            use = _Use((order, amount), now + KEY_LIFE_MS, self._take(order, amount))
            step.result = "new key, charged" if key else "charged"
            if key:
                books.keys[key] = use
                note_expiry(KEY_LIFE_MS, "the payment key")
        if key and (process := RUNNING.get()):  # the time in which the key is in use
            use.under_way = True
            try:
                process.sleep(_LATENCY_MS)
            finally:
                use.under_way = False
        return _replay(use, use.request)

    def _take(self, order: object, amount: int) -> Charge | None:
        books = self._books
        if books.failures:
            books.failures -= 1
            return None
        books.last_id += 1
        charge = books.charges[books.last_id] = Charge(books.last_id, order, amount)
        note_effect("the charge", repr(order), amount)
        return charge

    def refund(self, charge: Charge) -> None:
        with Step("payments", f"refund {charge.amount}"):
            if self._books.charges.pop(charge.id, None) is None:
                raise PaymentError("400: that charge has already been refunded.")
            note_effect("the refund", repr(charge.order), charge.amount)


def _replay(use: _Use, request: tuple[object, int]) -> Charge:
    if use.request != request:
        raise PaymentError("400: this key was first used with other parameters.")
    if use.under_way:
        raise PaymentError("409: another request with this key is under way.")
    if use.charge is None:
        raise PaymentError("500: the payment failed.")
    return use.charge


def _copy(books: _Books) -> _Books:
    return _Books(books.failures, books.last_id, books.charges.copy(), books.keys.copy())
