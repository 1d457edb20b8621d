from __future__ import annotations

from enum import Enum

import jeton


class Timer(Enum):
    ANSWER = 1
    ANNOUNCEMENT = 2


class Bully(jeton.Node):
    def __init__(self) -> None:
        self.stage = "idle"
        self.leader: int | None = None

    def on_elect(self) -> None:
        if self.stage != "calling":
            self.call()

    def on_recover(self) -> None:
        self.call()

    def call(self) -> None:
        higher = [other for other in self.others if other > self.id and other not in self.suspects]
        if not higher:
            return self.win()
        self.send_each(higher, "ELECTION")
        self.stage = "calling"
        self.cancel_timer(Timer.ANNOUNCEMENT)
        self.set_timer(Timer.ANSWER, self.options["timeout"])

    def win(self) -> None:
        self.follow(self.id)
        self.send_each([other for other in self.others if other < self.id], "COORDINATOR")

    def follow(self, leader: int) -> None:
        self.stage, self.leader = "idle", leader
        self.cancel_timer(Timer.ANSWER)
        self.cancel_timer(Timer.ANNOUNCEMENT)
        self.name_leader(leader)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "ELECTION":
            self.send(sender, "OK")
            if self.stage == "idle":
                self.call()
        elif message.kind == "COORDINATOR":
            crossed = self.leader is not None and sender < self.leader
            self.follow(sender)
            if crossed:
                self.call()
        elif self.stage == "calling":
            self.stage = "answered"
            self.cancel_timer(Timer.ANSWER)
            self.set_timer(Timer.ANNOUNCEMENT, 2 * self.options["timeout"])

    def on_timeout(self, timer: Timer) -> None:
        if timer is Timer.ANSWER:
            self.win()
        else:
            self.call()
