"""Turns Python values into JSON and back. A key that starts with `$` says what a value was."""

from __future__ import annotations

import math
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from enum import Enum
from functools import cache, reduce
from sys import intern
from types import MemberDescriptorType
from typing import Any

_PLAIN = frozenset({str, bool, type(None)})
_AS_READ = frozenset({int, float, bool, type(None)})
_LARGEST = 2**63
_BUILT_IN: dict[str, Any] = {
    cls.__name__: cls for cls in (Counter, OrderedDict, dict, frozenset, int, float, bool, str, list, set, tuple, deque)
}


class CannotKeepError(Exception):
    """A value that cannot be part of a state or a message."""


def pack_fields(fields: dict[str, Any]) -> dict[str, Any]:
    packed = {}
    for name, value in fields.items():
        cls = type(value)
        try:
            packed[name] = value if cls in _PLAIN or cls is int and -_LARGEST <= value < _LARGEST else pack(value)
        except CannotKeepError as error:
            raise CannotKeepError(f"in `{name}`, {error}") from None
    return packed


def unpack_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Unpacks them in place."""
    for name, value in fields.items():
        if type(value) is str:
            fields[name] = intern(value)
        elif type(value) not in _AS_READ:
            fields[name] = unpack(value)
    return fields


@cache
def slots(cls: type) -> list[str]:
    """The fields that its objects keep outside their `__dict__`."""
    return [name for base in cls.__mro__ for name, item in vars(base).items() if type(item) is MemberDescriptorType]


def fields_of(instance: object) -> dict[str, Any]:
    cls: Any = type(instance)
    slotted = {name: getattr(instance, name) for name in slots(cls) if hasattr(instance, name)}
    return {**getattr(instance, "__dict__", {}), **slotted}


def rebuild(cls: type, fields: dict[str, Any]) -> Any:
    """No `__init__` runs, and a frozen class does not object."""
    instance: Any = object.__new__(cls)
    for name in slots(cls):
        if name in fields:
            object.__setattr__(instance, name, fields.pop(name))
    if fields:
        vars(instance).update(fields)
    return instance


def pack(value: Any) -> Any:
    cls = type(value)
    if cls is int:
        return value if -_LARGEST <= value < _LARGEST else {"$int": str(value)}
    if cls in _PLAIN:
        return value
    if cls is list:
        return [pack(item) for item in value]
    if cls is tuple:
        return {"$tuple": [pack(item) for item in value]}
    if cls is set or cls is frozenset:
        return {"$" + cls.__name__: _sorted([pack(item) for item in value])}
    if cls is float:
        return value if math.isfinite(value) else {"$float": str(value)}
    if cls is dict:
        return {"$dict": _pairs(value)}
    return _pack_rare(value)


def _pack_rare(value: Any) -> Any:
    cls: Any = type(value)
    if cls is deque:
        return {"$deque": [pack(item) for item in value], "$type": value.maxlen}
    if cls is Counter or cls is OrderedDict:
        return {"$dict": _pairs(value), "$type": cls.__name__}
    if cls is defaultdict:
        return {"$dict": _pairs(value), "$type": [pack(value.default_factory())]}
    if isinstance(value, Enum):
        return {"$enum": value.name, "$type": _name(cls)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return {"$tuple": [pack(item) for item in value], "$type": _name(cls)}
    if cls is range:
        return {"$range": repr(value), "$type": [value.start, value.stop, value.step]}
    if cls.__module__ == "queue" and hasattr(value, "queue"):
        return {"$queue": pack(list(value.queue)), "$type": [_name(cls), value.maxsize]}
    has_fields = hasattr(value, "__dict__") or hasattr(cls, "__slots__")
    if has_fields and cls.__new__ is object.__new__ and not callable(value):
        return {"$type": _name(cls), **pack_fields(fields_of(value))}
    raise CannotKeepError(
        f"a {cls.__name__} cannot be kept or sent: "
        "use numbers, texts, lists, deques, tuples, sets, dicts or plain classes of your own"
    )


def _pairs(mapping: dict[Any, Any]) -> list[list[Any]]:
    """A list, because a dict remembers the order of its keys."""
    return [[pack(key), pack(item)] for key, item in mapping.items()]


def _sorted(items: list[Any]) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=repr)


def _name(cls: type) -> str:
    if "<locals>" in cls.__qualname__:
        raise CannotKeepError(f"the class {cls.__name__} is defined inside a function: move it out")
    return f"{cls.__module__}:{cls.__qualname__}"


def _class(name: str) -> Any:
    module, _, path = name.partition(":")
    return reduce(getattr, path.split("."), sys.modules[module]) if path else _BUILT_IN[name]


def unpack(value: Any) -> Any:
    cls = type(value)
    if cls is str:
        # So that `self.state is HELD` stays true.
        return intern(value)
    if cls is list:
        return [item if type(item) in _AS_READ else unpack(item) for item in value]
    if cls is not dict:
        return value
    if "$type" in value:
        return _unpack_rare(value)
    if "$dict" in value:
        return {unpack(key): unpack(item) for key, item in value["$dict"]}
    for tag, content in value.items():
        if tag[:1] == "$":
            return _BUILT_IN[tag[1:]](unpack(content))
    return unpack_fields(dict(value))


def _unpack_rare(value: dict[str, Any]) -> Any:
    detail = value["$type"]
    if "$deque" in value:
        return deque(unpack(value["$deque"]), detail)
    if "$dict" in value:
        entries = dict(unpack(value["$dict"]))
        return defaultdict(lambda: unpack(detail[0]), entries) if type(detail) is list else _class(detail)(entries)
    if "$enum" in value:
        return _class(detail)[value["$enum"]]
    if "$tuple" in value:
        return _class(detail)(*unpack(value["$tuple"]))
    if "$range" in value:
        return range(*detail)
    if "$queue" in value:
        waiting = _class(detail[0])(detail[1])
        waiting.queue.extend(unpack(value["$queue"]))
        waiting.unfinished_tasks = waiting.qsize()
        return waiting
    return rebuild(_class(detail), {name: unpack(item) for name, item in value.items() if name != "$type"})
