"""Parse JSON and YAML. Both parsers work out the encoding for themselves."""

import json
from collections import Counter
from typing import Any

from ..entry import ConfigError

_DEEPEST, _MOST_NODES = 100, 1_000_000


def _once_each(keys: list[Any]) -> None:
    for key, count in Counter(keys).items():
        if count > 1:
            raise ConfigError(
                f"{key!r} is given twice in one place, so it is unclear which counts."
            )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        _once_each([key for key, _ in pairs])
    return fields


def parse_json(content: bytes) -> list[Any]:
    try:
        return [json.loads(content, object_pairs_hook=_object)]
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        usual = "JSON allows no comments, trailing commas or ``` fences"
        raise ConfigError(f"{place}: {error.msg}. {usual}.") from None


def parse_yaml(content: bytes) -> list[Any]:
    import yaml

    class Loader(yaml.CSafeLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            _once_each([str(key.value) for key, _ in node.value])
            return super().construct_mapping(node, deep)

    try:
        # First measure it as if its aliases were written out: a few lines can hide billions.
        opened: list[tuple[str | None, int]] = []
        sizes: dict[str | None, int] = {}
        nodes = 0
        for event in yaml.parse(content, Loader):
            nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, nodes))
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = opened.pop()
                sizes[anchor] = nodes - start
            if len(opened) > _DEEPEST:
                raise RecursionError
            if nodes > _MOST_NODES:
                raise ConfigError(f"it holds over {_MOST_NODES:,} values, with aliases expanded.")
        return [document for document in yaml.load_all(content, Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigError(f"line {line}: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise ConfigError(
            f"it is not text in UTF-8 or UTF-16: {str(error).splitlines()[0]}."
        ) from None
