"""Write a distributed algorithm for Jeton: subclass `Node`, and fill in its handlers.

The fields of `self` are the process's state. Jeton keeps them between events.
"""

from __future__ import annotations

import json
import os
import sys
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from jeton_state import fields_of, pack, pack_fields, rebuild, slots, unpack, unpack_fields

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
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Message:
    """A message that has arrived: its `kind`, and each field under its own name."""

    kind: str

    def __init__(self, kind: str, fields: dict[str, Any]) -> None:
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

    def __init_subclass__(cls) -> None:
        _subclasses[f"{cls.__module__}.{cls.__name__}"] = cls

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

    def on_timeout(self, timer: str) -> None:
        """A timer has run out."""

    def on_round(self, number: int) -> None:
        """A round begins, counted from 1. What was sent in the one before has arrived."""

    def send(self, to: int, kind: str, /, **fields: Any) -> None:
        """Sends a message to a neighbour or to itself, as in `self.send(2, "REQUEST", stamp=7)`."""
        _reply.setdefault("send", []).append(
            {"to": pack(to), "kind": pack(kind), "body": fields and pack_fields(fields)}
        )

    def send_each(self, recipients: Iterable[int], kind: str, /, **fields: Any) -> None:
        """Sends the same message to each of them, lowest id first."""
        kind, body = pack(kind), pack_fields(fields)
        _reply.setdefault("send", []).extend(
            [{"to": pack(to), "kind": kind, "body": body} for to in sorted(recipients)]
        )

    def set_timer(self, name: str, ticks: int) -> None:
        """Starts the timer, or starts it afresh."""
        _reply.setdefault("timers", {})[name] = pack(ticks)

    def cancel_timer(self, name: str) -> None:
        _reply.setdefault("timers", {})[name] = None

    def enter(self) -> None:
        """Enters the critical section."""
        _reply.setdefault("output", {})["enter"] = True

    def name_leader(self, leader: int | None) -> None:
        _reply.setdefault("output", {})["leader"] = pack(leader)

    def decide(self, value: str | float | None) -> None:
        _reply.setdefault("output", {})["decide"] = pack(value)

    def deliver(self, value: str | float) -> None:
        """Hands a broadcast value to the application."""
        _reply.setdefault("output", {}).setdefault("deliver", []).append(pack(value))

    def store(self, value: Any) -> None:
        """Keeps a value that survives a crash, in place of the last. None changes nothing."""
        if value is not None:
            _reply["store"] = pack(value)

    def note(self, text: str) -> None:
        """Says why, beside this event in the log."""
        _reply["note"] = f"{_reply['note']} {text}" if "note" in _reply else str(text)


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


def _handle(cls: type[Node], has_slots: bool) -> None:
    event = _request["event"]
    kind = event["type"]
    if _request["state"] is None:
        node = cls()
    elif has_slots:
        node = rebuild(cls, unpack_fields(_request["state"]))
    else:
        node = object.__new__(cls)
        node.__dict__ = unpack_fields(_request["state"])
    if kind == "message":
        node.on_message(event["from"], Message(sys.intern(event["kind"]), unpack_fields(event["body"])))
    elif kind == "timeout":
        node.on_timeout(sys.intern(event["timer"]))
    elif kind == "round":
        node.on_round(event["round"])
    elif kind == "broadcast":
        node.on_broadcast(event["value"])
    else:
        getattr(node, "on_" + kind)()
    _reply["state"] = pack_fields(fields_of(node) if has_slots else vars(node))


def _serve(cls: Any) -> None:
    """Answers requests until there are no more."""
    global _request, _reply
    _take_output()
    requests, has_slots = sys.stdin, bool(slots(cls))
    decode = json.JSONDecoder().raw_decode
    with open(os.devnull, encoding="utf-8") as sys.stdin:
        for line in requests:
            _request, _reply = decode(line)[0], {}
            _handle(cls, has_slots)
            _write(_reply)
