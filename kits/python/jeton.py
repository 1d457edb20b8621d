"""Write a distributed algorithm for Jeton: subclass `Node`, and fill in its handlers.

The fields of `self` are the process's state. Jeton keeps them between events.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from enum import Enum, EnumMeta
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from jeton_code import globals_by_id
from jeton_pack import pack, pack_fields, pack_state
from jeton_unpack import reset_constants, restore, unpack, unpack_fields

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

__all__ = ["Message", "Node", "Rule", "about"]

_T = TypeVar("_T")

# The request being handled, and the reply so far.
_request: dict[str, Any] = {}
_reply: dict[str, Any] = {}
# Where replies go, once `print` has been sent elsewhere.
_replies: int | None = None
# By name, because `@dataclass(slots=True)` makes a class twice.
_subclasses: dict[str, type[Node]] = {}
# In the order in which they were made.
_rules: list[Rule] = []
# What `about` was given, and the line where that was.
_about: dict[str, Any] = {}
_about_lines: dict[str, str] = {}
# The choices that the request has and the handler has not yet used, the last first.
_choices: list[int] = []
# The line that is being answered.
_line = ""
# What the user's file is called once it has a `Node`, so that its `__main__` block is not run.
_SOLUTION = "__solution__"
_file_name = cache(os.path.basename)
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


class Rule:
    """One line of the algorithm as a slide would state it, as in `ASK = Rule("To enter", "ask everyone.")`."""

    def __init__(self, when: str, then: str) -> None:
        if _request:
            raise _MisuseError("make each Rule once, at the top of the file")
        self.when, self.then, self.place = when, then, len(_rules)
        _rules.append(self)


def about(
    name: str,
    *,
    summary: str | None = None,
    cost: str | None = None,
    heavy_cost: str | None = None,
    periods: Iterable[str | Enum] = (),
    drawn: Iterable[str | Enum] = (),
    needs_fifo: bool = False,
) -> Callable[[_T], _T]:
    """Describes the algorithm, above its class. A cost is a formula, such as "2(n-1)"."""
    _about.update(name=name, summary=summary, cost=cost, heavy_cost=heavy_cost, needs_fifo=needs_fifo)
    for key, timers in ("periods", periods), ("drawn", drawn):
        _about[key] = [_timer_name(timer) for timer in ([timers] if isinstance(timers, str) else timers)]
    _about_lines["about"] = _caller()
    return lambda cls: cls


class _MisuseError(Exception):
    """The kit was used in a way that cannot work. A second argument is the place, if no traceback has it."""


class _NoChoiceYet(BaseException):
    """Ends a handler, which Jeton then calls again with one more choice."""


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


class _Weights(_Given[dict[int, int]]):
    def __get__(self, node: object, owner: type | None = None) -> dict[int, int]:
        return {other: _request.get("weights", {}).get(str(other), 1) for other in _request.get("neighbours", ())}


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
    #: By neighbour, the weight of the edge to it.
    weights = _Weights()
    #: Its successor on a ring, or None.
    next: _Given[Any] = _Given()
    #: Its neighbour toward the first holder of the token in a tree, or None.
    parent: _Given[Any] = _Given()
    #: Its proposal, order or vote, or None.
    input: _Given[Any] = _Given()
    #: Those that it believes dead.
    suspects: _Given[list[int]] = _Given()
    #: What its physical clock reads, where clocks are to be synchronised, or None.
    time: _Given[Any] = _Given()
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
        """The process is to set the algorithm going."""

    def on_broadcast(self, value: Any) -> None:
        """The application submits a value."""

    def on_invoke(self, name: str, value: Any) -> None:
        """The action `invoke` has named something to do. With no value, that is None."""

    def on_message(self, sender: int, message: Message) -> None:
        """A message has arrived."""

    def on_timeout(self, timer: Any) -> None:
        """A timer has run out."""

    def on_round(self, number: int) -> None:
        """A round begins, counted from 1. What was sent in the one before has arrived."""

    def on_show(self) -> None:
        """An event is over. Call `show`, and change nothing."""

    def send(self, to: int, kind: str | int | Enum, /, **fields: Any) -> None:
        """Sends a message to a neighbour or to itself, as in `self.send(2, "REQUEST", stamp=7)`."""
        _post([to], kind, fields)

    def send_each(self, recipients: Iterable[int], kind: str | int | Enum, /, **fields: Any) -> None:
        """Sends the same message to each of them, lowest id first."""
        _post(sorted(recipients), kind, fields)

    def set_timer(self, name: str | Enum, ticks: float) -> None:
        """Starts the timer, or starts it afresh."""
        _put("timers", _timer_name(name), _datum(ticks))

    def cancel_timer(self, name: str | Enum) -> None:
        _put("timers", _timer_name(name), None)

    def enter(self) -> None:
        """Enters the critical section."""
        _put("output", "enter", True)

    def name_leader(self, leader: int | None) -> None:
        _put("output", "leader", _datum(leader))

    def decide(self, value: str | float | None) -> None:
        _put("output", "decide", _datum(value))

    def deliver(self, value: str | float) -> None:
        """Hands a broadcast value to the application."""
        _put("output", "deliver", [*_reply.get("output", {}).get("deliver", ()), _datum(value)])

    def output(self, name: str, value: Any = True) -> None:
        """Tells the application something: one of the problem's outputs or, in a custom problem, any."""
        _append("outputs", {"name": _word(name), "value": _datum(value)}, _caller())

    def choose(self, items: Iterable[_T]) -> _T:
        """One of the items. A run draws it from the seed, and a search tries each."""
        listed: list[Any] = sorted(items, key=repr) if isinstance(items, (set, frozenset)) else list(items)
        if not listed:
            raise _MisuseError("there is nothing to choose from: the list is empty")
        if not _choices:
            _reply.setdefault("choose", len(listed))
            raise _NoChoiceYet
        chosen: _T = listed[_choices.pop()]
        return chosen

    def because(self, rule: Rule, text: str | None = None) -> None:
        """Lights the rule up, and says what the process does, as in "asks everyone"."""
        if not isinstance(rule, Rule):
            raise _MisuseError("`because` takes a jeton.Rule first; for words alone, use `note`")
        _reply.setdefault("rules", []).append(rule.place)
        if text is not None:
            _reply["note"] = f"{_reply['note']}; {text}" if "note" in _reply else str(text)

    def show(self, **parts: Any) -> None:
        """In `on_show`, any of `token`, `queue`, `awaits`, `role`, `group` and `holds`, and for the picture
        `points_to`, `branches`, `blocked_by` and `cluster`."""
        for name, value in parts.items():
            _put("show", name, _datum(value))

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
    line = _caller()
    for to in recipients:
        _append("send", {"to": _datum(to), "kind": kind, "body": body}, line)


def _caller() -> str:
    """The line that has called the kit, for Jeton to name if what it asks for is wrong."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    return f"{_file_name(frame.f_code.co_filename)}, line {frame.f_lineno}"


def _put(part: str, name: str, value: Any) -> None:
    _reply.setdefault(part, {})[name] = value
    _reply.setdefault("lines", {})[f"{part}.{name}"] = _caller()


def _append(part: str, item: dict[str, Any], line: str) -> None:
    items = _reply.setdefault(part, [])
    _reply.setdefault("lines", {})[f"{part}.{len(items)}"] = line
    items.append(item)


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
    global _request, _reply, _choices
    _request, _reply = _decode(_line)[0], {}
    event, _choices = _request["event"], _request.get("choices", [])[::-1]
    reset_constants()
    with suppress(_NoChoiceYet):
        if _request["state"] is None:
            node = cls()
        else:
            node = object.__new__(cls)
            restore(node, _request["state"])
        _dispatch(node, event)
        _reply["state"] = pack_state(node)
        cls.on_show(node)
    if "choose" in _reply:
        _reply = {"choose": _reply["choose"]}
    if event["type"] == "init" and (_about or _rules):
        _reply["about"] = {**_about, "rules": [[rule.when, rule.then] for rule in _rules]}
        _reply.setdefault("lines", {}).update(_about_lines)


def _dispatch(node: Node, event: dict[str, Any]) -> None:
    kind = event["type"]
    if kind == "message":
        node.on_message(event["from"], _message(event))
    elif kind == "timeout":
        node.on_timeout(_timer(event["timer"]))
    elif kind == "request":
        node.on_request()
    else:
        name = "on_" + kind.replace("-", "_")
        if not hasattr(node, name):
            raise _MisuseError(f"there is no method `{name}` to handle the event `{kind}`")
        handler, values = getattr(node, name), [value for key, value in event.items() if key != "type"]
        try:
            handler(*values)
        except TypeError as error:
            # With no frame of its own in the traceback, the handler was never entered.
            if error.__traceback__ and not error.__traceback__.tb_next and hasattr(handler, "__code__"):
                place = f"{_file_name(handler.__code__.co_filename)}, line {handler.__code__.co_firstlineno}"
                wanted = ", ".join(["self", *(key for key in event if key != "type")])
                raise _MisuseError(f"`{name}` must take ({wanted})", place) from None
            raise


def _serve(cls: type[Node]) -> None:
    """Answers requests until there are no more."""
    global _line
    _take_output()
    requests = sys.stdin
    with open(os.devnull, encoding="utf-8") as sys.stdin:
        for _line in requests:
            _handle(cls)
            _write(_reply)
