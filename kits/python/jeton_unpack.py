"""Turns what `jeton_pack` wrote back into Python values."""

from __future__ import annotations

from collections import deque
from sys import intern
from types import CellType
from typing import Any

from jeton_code import find
from jeton_pack import NODE, constants, held, slots, snapshot

_AS_READ = frozenset({int, float, bool, type(None)})


def unpack(packed: Any) -> Any:
    if type(packed) in _AS_READ:
        return packed
    unpacker = _Unpacker(None)
    return unpacker.value(unpacker.root(packed))


def unpack_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: unpack(value) for name, value in fields.items()}


def restore(instance: object, state: Any) -> None:
    """Gives a node, or a constant, these fields."""
    unpacker = _Unpacker(instance)
    unpacker.fill(instance, unpacker.root(state))


def reset_constants() -> None:
    """A global object that a process changed has become that process's own copy."""
    while held:
        constant = held.pop()
        if snapshot(constant) != constants[id(constant)]:
            getattr(constant, "__dict__", {}).clear()
            restore(constant, constants[id(constant)])


class _Unpacker:
    """An object is known by its packed form before it is filled, so that a cycle finds it."""

    __slots__ = ("node", "shared", "made")

    def __init__(self, node: object) -> None:
        self.node = node
        self.shared: list[Any] = []
        self.made: dict[Any, Any] = {}

    def root(self, packed: Any) -> Any:
        if type(packed) is dict and "$graph" in packed:
            self.shared = packed["$shared"]
            return packed["$graph"]
        return packed

    def items(self, items: list[Any]) -> list[Any]:
        return [item if type(item) in _AS_READ else self.value(item) for item in items]

    def fill(self, instance: Any, fields: dict[str, Any]) -> None:
        """No `__init__` runs, and a frozen class does not object."""
        cls: Any = type(instance)
        is_slotted = bool(slots(cls))
        own: dict[str, Any] = {} if is_slotted or not fields else getattr(instance, "__dict__", {})
        # Numbers and texts come first: a set further on may need them to hash this object.
        rest = []
        for name, value in fields.items():
            if type(value) in _AS_READ:
                own[name] = value
            elif type(value) is not str:
                own[name] = None
                rest.append(name)
            elif name != "$type":
                own[name] = intern(value)
        for name in own if is_slotted else ():
            object.__setattr__(instance, name, own[name])
        for name in rest:
            own[name] = self.value(fields[name])
            if is_slotted:
                object.__setattr__(instance, name, own[name])

    def value(self, packed: Any) -> Any:
        cls = type(packed)
        if cls is str:
            # So that `self.state is HELD` stays true.
            return intern(packed)
        if cls is list:
            items: list[Any] = []
            self.made[id(packed)] = items
            items += self.items(packed)
            return items
        if cls is not dict:
            return packed
        for tag in packed:
            if tag in _READERS:
                return _READERS[tag](self, packed)
        if "$type" not in packed:
            return {name: self.value(item) for name, item in packed.items()}
        instance = self.known(packed, object.__new__(find(packed["$type"])))
        self.fill(instance, packed)
        return instance

    def known(self, packed: Any, value: Any) -> Any:
        self.made[id(packed)] = value
        return value

    def read_ref(self, packed: Any) -> Any:
        target = self.shared[packed["$ref"]]
        return self.made[id(target)] if id(target) in self.made else self.value(target)

    def read_tuple(self, packed: Any) -> Any:
        """Tuples of the same things become one, so that `queue[0] is self.mine` stays true."""
        items, path = self.items(packed["$tuple"]), packed.get("$type")
        same = (path, *[item if type(item) is int else _identity(item) for item in items])
        return self.made.setdefault(same, tuple.__new__(find(path), items) if path else tuple(items))

    def read_set(self, packed: Any) -> Any:
        members = self.known(packed, set())
        members.update(self.items(packed["$set"]))
        return members

    def read_dict(self, packed: Any) -> Any:
        mapping = self.known(packed, find(packed["$type"])() if "$type" in packed else {})
        if packed.get("$with"):
            mapping.default_factory = self.value(packed["$with"][0])
        for key, item in packed["$dict"]:
            mapping[key if type(key) is int else self.value(key)] = item if type(item) is int else self.value(item)
        return mapping

    def read_deque(self, packed: Any) -> Any:
        waiting = self.known(packed, deque((), packed["$with"]))
        waiting.extend(self.items(packed["$deque"]))
        return waiting

    def read_queue(self, packed: Any) -> Any:
        waiting = self.known(packed, find(packed["$type"])(packed["$with"]))
        waiting.queue.extend(self.items(packed["$queue"]))
        waiting.unfinished_tasks = waiting.qsize()
        return waiting

    def read_enum(self, packed: Any) -> Any:
        cls, key = find(packed["$type"]), packed["$enum"]
        return cls[key] if type(key) is str else cls(key)

    def read_constant(self, packed: Any) -> Any:
        held.append(find(packed["$with"]))
        return held[-1]

    def read_cell(self, packed: Any) -> Any:
        cell = self.known(packed, CellType())
        for content in self.items(packed["$cell"]):
            cell.cell_contents = content
        return cell

    def read_code(self, packed: Any) -> Any:
        if "$with" in packed:
            return self.read_made(packed)
        return self.node if packed == NODE else find(packed["$code"])

    def read_made(self, packed: Any) -> Any:
        maker, arguments, state, items, entries = packed["$with"]
        made = self.known(packed, self.value(maker)(*self.items(arguments)))
        if state is not None:
            _set_state(made, self.value(state))
        for item in self.items(items):
            made.append(item)
        for key, item in entries:
            made[self.value(key)] = self.value(item)
        return made


def _identity(item: object) -> object:
    return repr(item) if type(item) is float else (id(item),)


def _set_state(made: Any, state: Any) -> None:
    """As `pickle` does."""
    if hasattr(made, "__setstate__"):
        made.__setstate__(state)
        return
    for fields in state if type(state) is tuple else [state]:
        for name, value in (fields or {}).items():
            object.__setattr__(made, name, value)


_READERS: dict[str, Any] = {
    **{f"${name[5:]}": read for name, read in vars(_Unpacker).items() if name.startswith("read_")},
    "$float": lambda _, packed: float(packed["$float"]),
    "$frozenset": lambda unpacker, packed: frozenset(unpacker.items(packed["$frozenset"])),
    "$int": lambda _, packed: int(packed["$int"]),
    "$range": lambda _, packed: range(*packed["$with"]),
}
