"""Fails unless every kind of value comes back as it was kept or sent."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from enum import Enum
from queue import LifoQueue, PriorityQueue, Queue
from typing import Any, NamedTuple

import jeton

HELD, INSIDE = "held", "in the section"


class Phase(Enum):
    IDLE = 1


class Pair(NamedTuple):
    stamp: int
    who: int


@dataclass
class Ticket:
    pair: Pair
    phase: Phase


@dataclass(frozen=True)
class Slotted:
    __slots__ = ("stamp",)
    stamp: int


def queues() -> list[Any]:
    made: list[Any] = [Queue(5), LifoQueue(), PriorityQueue()]
    for queue in made:
        for item in (2, 1, 3):
            queue.put(item)
    return made


def values() -> list[Any]:
    return [
        {3, 1, 2},
        frozenset({(1, "a"), (2, None)}),
        {2: "b", 1: "a", (1, 2): {"z": 1, "$a": 2.0}},
        deque([1, 2], maxlen=3),
        defaultdict(list, {1: [2]}),
        Counter("aab"),
        Ticket(Pair(1, 2), Phase.IDLE),
        [float("inf"), 2**70, 'λ\n"', True, None],
        range(1, 9, 2),
        Slotted(4),
        [HELD, INSIDE],
    ]


class Keeps(jeton.Node):
    __slots__ = ("kept",)

    def __init__(self) -> None:
        self.kept = values()
        self.state, self.queues = HELD, queues()

    def on_request(self) -> None:
        self.send(self.id, "ALL", sent=values())

    def on_message(self, sender: int, message: jeton.Message) -> None:
        for back in (self.kept, message.sent):
            assert back == values(), back
            assert [type(value) for value in back] == [type(value) for value in values()]
            assert list(back[2]) == [2, 1, (1, 2)] and back[3].maxlen == 3 and back[4][9] == []
            assert back[6].pair.who == 2
            assert back[-1][0] is HELD and back[-1][1] is INSIDE
        assert self.state is HELD and self.queues[0].maxsize == 5
        assert [[queue.get() for _ in range(3)] for queue in self.queues] == [[2, 1, 3], [3, 1, 2], [1, 2, 3]]
        self.enter()
