"""Look into parsed data, whose keys may be camelCase or snake_case."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from reprlib import repr as brief
from typing import Any


def plain(key: object) -> str:
    return str(key).replace("_", "").lower()


class Fields:
    """A mapping in which the `known` keys are those that affect retries.

    Any other key is refused, unless `others` is true: then only one that looks like a misspelling.
    A null counts as absent.
    """

    def __init__(
        self, what: str, data: object, known: Collection[str], others: bool = False
    ) -> None:
        if not isinstance(data, dict):
            raise ValueError(f"{what} must be a set of fields, not {brief(data)}.")
        spellings = {plain(key): key for key in known}
        self.what = what
        self._values: dict[str, Any] = {}
        for key, value in data.items():
            if plain(key) in self._values:
                raise ValueError(f"{what} gives {key} twice, in two spellings.")
            if plain(key) in spellings:
                self._values[plain(key)] = value
            elif close := get_close_matches(plain(key)[:60], spellings, n=1, cutoff=0.85):
                raise ValueError(f"{what} has no field {brief(key)}. Is it {spellings[close[0]]}?")
            elif not others:
                raise ValueError(f"{what} has no field {brief(key)}. It has {', '.join(known)}.")

    def get(self, key: str) -> Any:
        return self._values.get(plain(key))

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise ValueError(f"{self.what} lacks {key}.")
        return self.get(key)

    def seconds(self, key: str) -> Any:
        """A duration as Google's APIs write it. They refuse any other unit, so we do."""
        if not re.fullmatch(r"\d{1,12}(\.\d{1,9})?s", str(self[key]).strip()):
            raise ValueError(f'{key} is {brief(self[key])}. Write seconds, such as "1.5s".')
        return self[key]

    def number(self, key: str) -> Any:
        """JSON for protocol buffers, and Terraform, allow a number in quotes, or 5.0 for 5."""
        value = self[key]
        if isinstance(value, bool) or not re.fullmatch(r"-?\d{1,20}(\.\d*)?", str(value).strip()):
            raise ValueError(f"{key} is {brief(value)}. It must be a number.")
        return int(float(value)) if float(value).is_integer() else float(value)

    def items(self, key: str) -> list[Any]:
        value = self.get(key)
        if not isinstance(value, list | None):
            raise ValueError(f"{key} must be a list, not {brief(value)}.")
        return value or []
