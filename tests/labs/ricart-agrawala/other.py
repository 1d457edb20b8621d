"""With a full Lamport clock, three modes, and a count of the answers."""

from __future__ import annotations

from enum import Enum

from jeton import Message, Node


class Mode(Enum):
    RELEASED = 1
    WANTED = 2
    HELD = 3


class Process(Node):
    def __init__(self) -> None:
        self.mode, self.time, self.asked_at, self.votes = Mode.RELEASED, 0, 0, 0
        self.later: list[int] = []

    def post(self, to: int, kind: str, **fields: int) -> None:
        self.time += 1
        self.send(to, kind, time=self.time, **fields)

    def on_request(self) -> None:
        self.time += 1
        self.mode, self.asked_at, self.votes = Mode.WANTED, self.time, 0
        for other in self.others:
            self.post(other, "may-i", asked_at=self.asked_at)

    def on_message(self, sender: int, message: Message) -> None:
        self.time = max(self.time, message.time) + 1
        if message.kind == "you-may":
            self.votes += 1
            if self.votes == len(self.processes) - 1:
                self.mode = Mode.HELD
                self.enter()
        elif (
            self.mode is Mode.HELD or self.mode is Mode.WANTED and (self.asked_at, self.id) < (message.asked_at, sender)
        ):
            self.later.append(sender)
        else:
            self.post(sender, "you-may")

    def on_release(self) -> None:
        self.mode = Mode.RELEASED
        while self.later:
            self.post(self.later.pop(), "you-may")
