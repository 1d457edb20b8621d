"""Write a distributed algorithm for Jeton: subclass `Node`, and fill in its handlers.

The fields of `self` are the process's state. Jeton keeps them between events.
"""

from __future__ import annotations

import json
import os
import sys
from enum import Enum, EnumMeta
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from jeton_code import globals_by_id
from jeton_pack import pack, pack_fields, pack_state
from jeton_unpack import reset_constants, restore, unpack, unpack_fields

if TYPE_CHECKING:
    from collections.abc import Iterable

__all__ = ["Message", "Node"]

_T = TypeVar("_T")

# The request being handled, and the reply so far.
_request: dict[str, Any] = {}
_reply: dict[str, Any] = {}
# Where replies go, once `print` has been sent elsewhere.
_replies: int | None = None
# By name, because `@dataclass(slots=True)` makes a class twice.
_subclasses: dict[str, type[Node]] = {}
# The line that is being answered.
_line = ""
# What the user's file is called once it has a `Node`, so that its `__main__` block is not run.
_SOLUTION = "__solution__"
_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Message:
    """A message that has arrived: its `kind`, and each field under its own name."""

    #: As it was sent: a text, a number or a member of an enum.
    kind: Any

    def __init__(self, kind: Any, fields: dict[str, Any]) -> None:
        fields["kind"] = kind
        self.__dict__ = fields

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this {vars(self).get('kind')} message has no field '{name}'")

    def __repr__(self) -> str:
        return f"Message({vars(self)})"


class _Given(Generic[_T]):
    """Something that a process is told. A field of the same name takes its place."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, node: object, owner: type | None = None) -> _T:
        value: _T = _request.get(self.name)  # type: ignore[assignment]
        return value


class _Others(_Given[list[int]]):
    def __get__(self, node: object, owner: type | None = None) -> list[int]:
        return sorted(other for other in _request.get("processes", ()) if other != _request["id"])


class _Stored(_Given[Any]):
    def __get__(self, node: object, owner: type | None = None) -> Any:
        return unpack(_reply.get("store", _request.get("stored")))


class Node:
    """One process. `__init__` gives the fields their first values, at start-up and after a crash."""

    id: _Given[int] = _Given()
    #: Every id, in ring order.
    processes: _Given[list[int]] = _Given()
    #: Every id but its own, lowest first.
    others = _Others()
    neighbours: _Given[list[int]] = _Given()
    #: Its successor on a ring, or None.
    next: _Given[Any] = _Given()
    #: Its neighbour toward the first holder of the token in a tree, or None.
    parent: _Given[Any] = _Given()
    #: Its proposal, order or vote, or None.
    input: _Given[Any] = _Given()
    #: Those that it believes dead.
    suspects: _Given[list[int]] = _Given()
    options: _Given[dict[str, Any]] = _Given()
    #: The event as Jeton sent it. A request may carry a "stamp" and a "resource".
    event: _Given[dict[str, Any]] = _Given()
    #: What `store` last kept, or None.
    stored = _Stored()

    _is_process = True

    def __init_subclass__(cls) -> None:
        _subclasses[f"{cls.__module__}.{cls.__name__}"] = cls
        if _SOLUTION in sys.modules:
            sys.modules[_SOLUTION].__name__ = _SOLUTION
            _take_output()

    def on_init(self) -> None:
        """The run begins."""

    def on_recover(self) -> None:
        """The process restarts after a crash, with fresh fields and `self.stored`."""

    def on_request(self) -> None:
        """The application wants the critical section."""

    def on_release(self) -> None:
        """The application has left the critical section."""

    def on_elect(self) -> None:
        """The process is to call an election."""

    def on_start(self) -> None:
        """The process is to start a consensus or a commit."""

    def on_broadcast(self, value: Any) -> None:
        """The application submits a value."""

    def on_message(self, sender: int, message: Message) -> None:
        """A message has arrived."""

    def on_timeout(self, timer: Any) -> None:
        """A timer has run out."""

    def on_round(self, number: int) -> None:
        """A round begins, counted from 1. What was sent in the one before has arrived."""

    def send(self, to: int, kind: str | int | Enum, /, **fields: Any) -> None:
        """Sends a message to a neighbour or to itself, as in `self.send(2, "REQUEST", stamp=7)`."""
        _post([to], kind, fields)

    def send_each(self, recipients: Iterable[int], kind: str | int | Enum, /, **fields: Any) -> None:
        """Sends the same message to each of them, lowest id first."""
        _post(sorted(recipients), kind, fields)

    def set_timer(self, name: str | Enum, ticks: float) -> None:
        """Starts the timer, or starts it afresh."""
        _reply.setdefault("timers", {})[_timer_name(name)] = _datum(ticks)

    def cancel_timer(self, name: str | Enum) -> None:
        _reply.setdefault("timers", {})[_timer_name(name)] = None

    def enter(self) -> None:
        """Enters the critical section."""
        _reply.setdefault("output", {})["enter"] = True

    def name_leader(self, leader: int | None) -> None:
        _reply.setdefault("output", {})["leader"] = _datum(leader)

    def decide(self, value: str | float | None) -> None:
        _reply.setdefault("output", {})["decide"] = _datum(value)

    def deliver(self, value: str | float) -> None:
        """Hands a broadcast value to the application."""
        _reply.setdefault("output", {}).setdefault("deliver", []).append(_datum(value))

    def store(self, value: Any) -> None:
        """Keeps a value that survives a crash, in place of the last. None changes nothing."""
        if value is not None:
            _reply["store"] = pack(value)

    def note(self, text: str) -> None:
        """Says why, beside this event in the log."""
        _reply["note"] = f"{_reply['note']} {text}" if "note" in _reply else str(text)


def _post(recipients: list[int], kind: object, fields: dict[str, Any]) -> None:
    body = fields and pack_fields(fields)
    if type(kind) is not str:
        body["$type"] = pack(kind)
        kind = _word(kind)
    sends = _reply.setdefault("send", [])
    for to in recipients:
        sends.append({"to": _datum(to), "kind": kind, "body": body})


def _word(kind: object) -> Any:
    """What Jeton calls a kind of message."""
    if isinstance(kind, Enum):
        return kind.value if isinstance(kind, str) else kind.name
    return str(kind) if type(kind) is int else pack(kind)


def _message(event: dict[str, Any]) -> Message:
    fields, kind = unpack_fields(event["body"]), sys.intern(event["kind"])
    sent = fields.pop("$type", kind)
    # A fault may have rewritten the kind.
    return Message(sent if sent is kind or _word(sent) == kind else kind, fields)


def _datum(value: object) -> Any:
    """Jeton knows the member of an enum by its value, and any kind of `int` as a number."""
    if type(value) is int:
        return pack(value)
    if isinstance(value, Enum):
        return pack(value.value)
    return pack(int(value) if isinstance(value, int) and type(value) is not bool else value)


def _timer_name(name: str | Enum) -> str:
    return name if isinstance(name, str) or not isinstance(name, Enum) else f"{type(name).__name__}.{name.name}"


@cache
def _timer(name: str) -> Any:
    """The member of an enum that `_timer_name` calls so, or else the name."""
    enums: Iterable[Any] = (cls for _, cls in globals_by_id.values() if isinstance(cls, EnumMeta))
    members = {_timer_name(member): member for cls in enums if not issubclass(cls, str) for member in cls}
    return members.get(name, sys.intern(name))


def _take_output() -> None:
    """Keeps the real standard output for replies, so that `print` reaches the log."""
    global _replies
    if _replies is None:
        _replies = os.dup(1)
        os.dup2(2, 1)
        sys.stdout = sys.stderr


def _write(reply: dict[str, Any]) -> None:
    sys.stderr.flush()
    line = (_encode(reply) + "\n").encode()
    while line:
        line = line[os.write(1 if _replies is None else _replies, line) :]


def _handle(cls: type[Node]) -> None:
    """Works out the reply to `_line`."""
    global _request, _reply
    _request, _reply = _decode(_line)[0], {}
    event = _request["event"]
    kind = event["type"]
    reset_constants()
    if _request["state"] is None:
        node = cls()
    else:
        node = object.__new__(cls)
        restore(node, _request["state"])
    if kind == "message":
        node.on_message(event["from"], _message(event))
    elif kind == "timeout":
        node.on_timeout(_timer(event["timer"]))
    elif kind == "round":
        node.on_round(event["round"])
    elif kind == "broadcast":
        node.on_broadcast(event["value"])
    else:
        getattr(node, "on_" + kind)()
    _reply["state"] = pack_state(node)


def _serve(cls: type[Node]) -> None:
    """Answers requests until there are no more."""
    global _line
    _take_output()
    requests = sys.stdin
    with open(os.devnull, encoding="utf-8") as sys.stdin:
        for _line in requests:
            _handle(cls)
            _write(_reply)
