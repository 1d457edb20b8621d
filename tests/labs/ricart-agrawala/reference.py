"""Ricart and Agrawala's mutual exclusion, with the kit."""

from __future__ import annotations

import jeton


class RicartAgrawala(jeton.Node):
    def __init__(self) -> None:
        self.clock = 0
        self.mine: tuple[int, int] | None = None
        self.awaited: set[int] = set()
        self.deferred: set[int] = set()

    def on_request(self) -> None:
        self.clock += 1
        self.mine = (self.clock, self.id)
        self.awaited = set(self.others)
        self.send_each(self.others, "REQUEST", stamp=self.clock)
        if not self.awaited:
            self.enter()

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "REQUEST":
            self.clock = max(self.clock, message.stamp)
            if self.mine and self.mine < (message.stamp, sender):
                self.note("Mine is earlier.")
                self.deferred.add(sender)
            else:
                self.send(sender, "OK")
        else:
            self.awaited.remove(sender)
            if not self.awaited:
                self.enter()

    def on_release(self) -> None:
        self.send_each(self.deferred, "OK")
        self.mine, self.deferred = None, set()
