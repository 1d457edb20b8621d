"""Turns Python values into JSON. A key that starts with `$` says what a value was.

An object that is reached twice is written once, in the list `$shared`, and as a `$ref` to its place wherever it occurs.
"""

from __future__ import annotations

import gc
import math
from collections import Counter, OrderedDict, defaultdict, deque
from enum import Enum
from functools import cache
from types import CellType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from jeton_code import CannotKeepError, class_path, globals_by_id, is_tool, note_globals, path_of, recipe

_PLAIN = frozenset({str, bool, type(None)})
_LARGEST = 2**63
_MAPPINGS = frozenset({Counter, OrderedDict, defaultdict})
_QUEUES = frozenset({"Queue", "LifoQueue", "PriorityQueue"})
NODE = {"$code": "self"}

# By id, the packed fields that each global object of the user's had at first.
constants: dict[int, Any] = {}
# Those that a process has held in this event, and so may have changed.
held: list[object] = []


def adopt(modules: dict[str, ModuleType]) -> None:
    """Prepares to keep the objects of the user's modules, once these have run."""
    note_globals(modules)
    values = [value for _, value in globals_by_id.values()]
    classes = {value for value in values if isinstance(value, type) and value.__module__ in modules}
    _hash_alike({cls for cls in classes if cls.__hash__ is object.__hash__})  # type: ignore[comparison-overlap]
    for value in values:
        cls: Any = type(value)
        if cls is object or cls in classes and _is_plain(cls):
            try:
                constants[id(value)] = snapshot(value)
            except CannotKeepError:
                continue


def _hash_alike(classes: set[Any]) -> None:
    """Hashed by address, a set of objects would have another order each time. Those that exist keep their hash."""
    existing = {id(item): item for item in gc.get_objects() if type(item) in classes} if classes else {}
    for cls in classes:
        cls.__hash__ = lambda self: object.__hash__(self) if id(self) in existing else 0


def snapshot(constant: object) -> Any:
    packer = _Packer(None, {})
    return packer.whole(packer.fields(_fields_of(constant)))


@cache
def slots(cls: type) -> list[str]:
    """The fields that its objects keep outside their `__dict__`."""
    return [name for base in cls.__mro__ for name, item in vars(base).items() if type(item) is MemberDescriptorType]


@cache
def _is_plain(cls: Any) -> bool:
    """Its objects are nothing but their fields."""
    has_fields = cls.__dictoffset__ or hasattr(cls, "__slots__") or cls is object
    logs = any(base.__module__ == "logging" for base in cls.__mro__)
    return bool(has_fields) and cls.__new__ is object.__new__ and not logs


def _fields_of(instance: object) -> dict[str, Any]:
    cls: Any = type(instance)
    fields: dict[str, Any] = getattr(instance, "__dict__", {})
    if not slots(cls):
        return fields
    return {**fields, **{name: getattr(instance, name) for name in slots(cls) if hasattr(instance, name)}}


def pack(value: Any) -> Any:
    """A value that stands alone, such as a field of a message."""
    cls = type(value)
    if cls in _PLAIN or cls is int and -_LARGEST <= value < _LARGEST:
        return value
    packer = _Packer(None, constants)
    return packer.whole(packer.value(value))


def pack_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Each stands alone, because a fault may rewrite one of them."""
    packed = {}
    for name, value in fields.items():
        try:
            packed[name] = pack(value)
        except CannotKeepError as error:
            raise CannotKeepError(f"in `{name}`, {error}") from None
    return packed


def pack_state(node: object) -> Any:
    packer = _Packer(node, constants)
    return packer.whole(packer.fields(_fields_of(node)))


class _Packer:
    """Makes a graph of lists and dicts in the shape of the values, which `whole` then makes a tree."""

    __slots__ = ("node", "constants", "seen", "shared", "alive")

    def __init__(self, node: object, known: dict[int, Any]) -> None:
        self.node, self.constants = node, known
        # By the id of a value, its packed form.
        self.seen: dict[int, Any] = {}
        # The ids of the packed forms that were reached again.
        self.shared: set[int] = set()
        # Values made along the way, whose ids must not be used again.
        self.alive: list[Any] = []

    def whole(self, root: Any) -> Any:
        if not self.shared:
            return root
        places: dict[int, int] = {}
        table: list[Any] = []

        def copy(packed: Any) -> Any:
            if type(packed) is list:
                return [refer(item) for item in packed]
            return {name: refer(packed[name]) for name in sorted(packed)}

        def refer(packed: Any) -> Any:
            if type(packed) is not list and type(packed) is not dict:
                return packed
            if id(packed) not in self.shared:
                return copy(packed)
            if id(packed) not in places:
                place = places[id(packed)] = len(table)
                table.append(None)
                table[place] = copy(packed)
            return {"$ref": places[id(packed)]}

        return {"$graph": refer(root), "$shared": table}

    def fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        packed = {}
        for name, value in fields.items():
            cls = type(value)
            try:
                is_atom = cls in _PLAIN or cls is int and -_LARGEST <= value < _LARGEST
                packed[name] = value if is_atom else self.value(value)
            except CannotKeepError as error:
                raise CannotKeepError(f"in `{name}`, {error}") from None
        return packed

    def items(self, items: Any) -> list[Any]:
        return [item if type(item) is int and -_LARGEST <= item < _LARGEST else self.value(item) for item in items]

    def pairs(self, entries: Any) -> list[list[Any]]:
        """A list, because a dict remembers the order of its keys."""
        return [[self.value(key), self.value(item)] for key, item in entries]

    def members(self, members: Any) -> list[Any]:
        packed = self.items(members)
        try:
            return sorted(packed)
        except TypeError:
            return sorted(packed, key=_in_order)

    def value(self, value: Any) -> Any:
        cls = type(value)
        if cls is int:
            return value if -_LARGEST <= value < _LARGEST else {"$int": str(value)}
        if cls in _PLAIN:
            return value
        if cls is tuple:
            return {"$tuple": self.items(value)}
        packed = self.seen.get(id(value))
        if packed is not None:
            self.shared.add(id(packed))
        elif cls is list:
            packed = self.seen[id(value)] = []
            packed += self.items(value)
        elif cls is set:
            packed = self.seen[id(value)] = {}
            packed["$set"] = self.members(value)
        elif cls is dict:
            packed = self.seen[id(value)] = {}
            packed["$dict"] = self.pairs(value.items())
        else:
            packed = self.unchanging(value)
            if packed is None:
                packed = self.seen[id(value)] = {}
                packed.update(self.changing(value))
        return packed

    def unchanging(self, value: Any) -> Any:
        """Whether two of these are one object does not matter, so it must not tell two states apart."""
        cls: Any = type(value)
        if cls is float:
            return value if math.isfinite(value) else {"$float": str(value)}
        if cls is frozenset:
            return {"$frozenset": self.members(value)}
        if isinstance(value, Enum):
            is_named = value._name_ in cls.__members__
            return {"$enum": value._name_ if is_named else value._value_, "$type": class_path(cls)}
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return {"$tuple": self.items(value), "$type": class_path(cls)}
        if cls is range:
            return {"$range": repr(value), "$with": [value.start, value.stop, value.step]}
        if value is self.node:
            return NODE
        if id(value) in self.constants:
            if snapshot(value) == self.constants[id(value)]:
                return {"$constant": self.constants[id(value)], "$with": globals_by_id[id(value)][0]}
            held.append(value)
        path = path_of(value)
        if path:
            return {"$code": path}
        return self.made(value) if cls is MethodType or cls is FunctionType else None

    def changing(self, value: Any) -> dict[str, Any]:
        cls: Any = type(value)
        if cls is deque:
            return {"$deque": self.items(value), "$with": value.maxlen}
        if cls in _MAPPINGS:
            arguments = [self.value(value.default_factory)] if cls is defaultdict else []
            return {"$dict": self.pairs(value.items()), "$type": class_path(cls), "$with": arguments}
        if cls.__module__ == "queue" and cls.__name__ in _QUEUES:
            return {"$queue": self.items(value.queue), "$type": class_path(cls), "$with": value.maxsize}
        if cls is CellType:
            return {"$cell": self.items(gc.get_referents(value))}
        if hasattr(cls, "_is_process"):
            raise CannotKeepError("a process cannot be sent or stored: use its id")
        if _is_plain(cls):
            return {"$type": class_path(cls), **self.fields(_fields_of(value))}
        return self.made(value)

    def made(self, value: Any) -> dict[str, Any]:
        maker, arguments, state, items, entries = (*recipe(value), None, None, None)[:5]
        items, entries = list(items or ()), list(entries or ())
        self.alive.append((maker, arguments, state, items, entries))
        parts = [self.value(maker), self.items(arguments), self.value(state), self.items(items), self.pairs(entries)]
        if is_tool(value):
            return {"$code": type(value).__name__, "$with": parts}
        given = parts[1][0] if len(parts[1]) == 1 else parts[1]
        shown = parts[3] or ({"$dict": parts[4]} if entries else parts[2] or given)
        return {"$made": shown, "$with": parts}


def _in_order(packed: Any, depth: int = 12) -> str:
    """Its `repr`, with fields sorted, and cut off so that a cycle ends."""
    if type(packed) is list:
        return "[" + ", ".join(_in_order(item, depth - 1) for item in packed if depth) + "]"
    if type(packed) is dict:
        fields = (f"{name!r}: {_in_order(packed[name], depth - 1)}" for name in sorted(packed) if depth)
        return "{" + ", ".join(fields) + "}"
    return repr(packed)
