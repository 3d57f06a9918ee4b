"""Find the variables that a handler's own code can reach, so that some can be swapped for a run."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from inspect import unwrap
from types import (
    CellType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

_DEEPEST = 5
_PLAIN = {str, int, float, bool, dict, list, tuple, type(None)}  # not looked into


class Variable(NamedTuple):
    get: Callable[[], Any]
    put: Callable[[Any], None]

    @classmethod
    def in_dict(cls, names: dict[str, Any], name: str) -> "Variable":
        return cls(partial(names.get, name), partial(names.__setitem__, name))


@cache
def is_library(module: str) -> bool:
    """As opposed to the user's own code, which may be edited and reloaded."""
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names or top == "retrylab":
        return True
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    return top != "__main__" and "-packages" in file  # site-packages, or Debian's dist-packages


def reachable(handler: Any) -> Iterator[Variable]:
    """Its module and its closure, and from there the user's other modules, classes and objects."""
    home = getattr(unwrap(handler), "__globals__", {})
    yield from (variables := _in_dict(home))
    seen, level = {id(home)}, [handler, *(variable.get() for variable in variables)]
    for _ in range(_DEEPEST):
        owners, level = level, []
        for owner in owners:
            if id(owner) not in seen:
                seen.add(id(owner))
                variables, others = _inside(owner)
                level += others + [variable.get() for variable in variables]
                yield from variables


def _inside(owner: Any) -> tuple[list[Variable], list[Any]]:
    """Its own variables, and what else it leads to. None of the owner's code may run."""
    kind = type(owner)  # not isinstance, which a proxy answers by running code
    if kind is partial:
        return [], [owner.func, *owner.args, *owner.keywords.values()]
    if kind is MethodType:
        return [], [owner.__self__, owner.__func__]
    if kind is FunctionType:
        leads = [vars(owner).get("__wrapped__"), sys.modules.get(owner.__module__)]
        if is_library(str(owner.__globals__.get("__name__"))):
            return [], leads
        cells = owner.__closure__ or ()
        return [_in_slot(vars(CellType)["cell_contents"], cell) for cell in cells], leads
    if kind is ModuleType:
        return [] if is_library(vars(owner).get("__name__", "")) else _in_dict(vars(owner)), []
    home = str((owner if issubclass(kind, type) else kind).__module__)
    if is_library(home) and kind is not SimpleNamespace:
        return [], []
    if issubclass(kind, type):
        return _in_class(owner), list(owner.__bases__)
    return list(_in_object(owner)), [kind]


def _matters(name: object, value: object) -> bool:
    return type(value) not in _PLAIN and not str(name).startswith("__")


def _in_dict(names: dict[str, Any]) -> list[Variable]:
    return [Variable.in_dict(names, name) for name, v in list(names.items()) if _matters(name, v)]


def _in_class(owner: type) -> list[Variable]:
    return [
        Variable(partial(vars(owner).get, name), partial(type.__setattr__, owner, name))
        for name, value in vars(owner).items()
        if _matters(name, value)
    ]


def _in_object(owner: object) -> Iterator[Variable]:
    for kind in type(owner).__mro__[:-1]:
        for name, slot in vars(kind).items():
            is_member = type(slot) is MemberDescriptorType
            if name == "__dict__" and (is_member or type(slot) is GetSetDescriptorType):
                yield from _in_dict(slot.__get__(owner))
            elif is_member and "__slots__" in vars(kind):
                yield _in_slot(slot, owner)


def _in_slot(slot: Any, owner: object) -> Variable:
    def get() -> Any:
        with suppress(AttributeError, ValueError):  # it has no value yet
            return slot.__get__(owner)

    return Variable(get, partial(slot.__set__, owner))
