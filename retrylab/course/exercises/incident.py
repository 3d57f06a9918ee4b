"""Lesson 13."""

from typing import Any

from ...core.checks import instance
from . import call, require


def _tables(orders: list[int], charged: list[int]) -> tuple[Any, Any]:
    import pandas as pd

    ledger = {"charge": range(len(charged)), "order": charged, "amount": [5] * len(charged)}
    return pd.DataFrame({"order": orders}), pd.DataFrame(ledger)


def _as_set(result: Any) -> set[object]:
    is_table = hasattr(result, "columns")
    require(hasattr(result, "__iter__") and not is_table, "Return the order numbers alone.")
    return set(result)


def find_the_doubles(answer: Any) -> str:
    for charged, doubled in [([7, 8, 7, 9], {7}), ([7, 8], set()), ([7, 7, 7, 8, 8], {7, 8})]:
        found = _as_set(call(answer, _tables([], charged)[1]))
        require(
            found == doubled,
            f"With charges for orders {charged} you found {found or 'none'}. "
            "Each charge has its own id, so compare only the order.",
        )
    return "Now see when those orders were placed."


def find_the_vanished(answer: Any) -> str:
    for orders, charged, gone in [
        ([7, 8, 9], [8], {7, 9}),
        ([7, 8], [8, 8], {7}),
        ([7], [7], set()),
    ]:
        found = _as_set(call(answer, *_tables(orders, charged)))
        require(
            found == gone,
            f"Of orders {orders}, with charges for {charged}, you found {found or 'none'}. "
            "Which orders have no row in the ledger?",
        )
    return "Now see what Pub/Sub did with them."


def save_the_shop(answer: Any) -> str:
    from ..scorecard import scorecard  # here, so that other lessons' checks do not load Numba

    card = scorecard(**instance("The answer", answer, dict))
    require(all(line.passed for line in card.lines), repr(card))
    return repr(card)
