"""Find the variables that a handler's own code can reach, so that some can be swapped for a run."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from inspect import unwrap
from types import FunctionType, MethodType, ModuleType
from typing import Any

Variable = tuple[Any, Callable[[Any], None]]  # its value, and how to set it
_DEEPEST = 5
_PLAIN = {str, int, float, bool, dict, list, tuple, type(None)}  # not looked into


@cache
def is_library(module: str) -> bool:
    """As opposed to the user's own code, which may be edited and reloaded."""
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names or top == "retrylab":
        return True
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    return top != "__main__" and "-packages" in file  # site-packages, or Debian's dist-packages


def namespaces(handler: Any) -> Iterator[list[Variable]]:
    """Its module and its closure, and from there the user's other modules, classes and objects."""
    home = getattr(unwrap(handler), "__globals__", {})
    yield (variables := _in_dict(home))
    seen, level = {id(home)}, [handler, *(value for value, _ in variables)]
    for _ in range(_DEEPEST):
        owners, level = level, []
        for owner in owners:
            if id(owner) not in seen:
                seen.add(id(owner))
                variables, others = _inside(owner)
                level += others + [value for value, _ in variables]
                if variables:
                    yield variables


def _inside(owner: Any) -> tuple[list[Variable], list[Any]]:
    """Its own variables, and what else it leads to."""
    kind = type(owner)  # not isinstance, which a proxy answers by running code
    if kind is partial:
        return [], [owner.func, *owner.args, *owner.keywords.values()]
    if kind is MethodType:
        return [], [owner.__self__, owner.__func__]
    if kind is FunctionType:
        leads = [vars(owner).get("__wrapped__"), sys.modules.get(owner.__module__)]
        return [] if is_library(str(owner.__globals__.get("__name__"))) else _closure(owner), leads
    if kind is ModuleType:
        return [] if is_library(vars(owner).get("__name__", "")) else _in_dict(vars(owner)), []
    if is_library(str((owner if issubclass(kind, type) else kind).__module__)):
        return [], []
    if issubclass(kind, type):
        return _variables(vars(owner), partial(setattr, owner)), list(owner.__bases__)
    return _in_dict(getattr(owner, "__dict__", {})), [kind]


def _in_dict(names: dict[str, Any]) -> list[Variable]:
    return _variables(names, names.__setitem__)


def _variables(names: Mapping[str, Any], put: Callable[[str, Any], None]) -> list[Variable]:
    return [
        (value, partial(put, name))
        for name, value in list(names.items())
        if type(value) not in _PLAIN and not str(name).startswith("__")
    ]


def _closure(function: FunctionType) -> list[Variable]:
    variables: list[Variable] = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it has no value yet
            variables.append((cell.cell_contents, partial(setattr, cell, "cell_contents")))
    return variables
