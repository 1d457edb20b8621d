from __future__ import annotations

import jeton


class Lamport(jeton.Node):
    def __init__(self) -> None:
        self.clock = 0
        self.stamps: dict[int, int] = {}
        self.replied: set[int] = set()
        self.wanting = False

    def on_request(self) -> None:
        self.clock += 1
        self.stamps[self.id], self.wanting = self.clock, True
        self.replied.clear()
        self.send_each(self.others, "REQUEST", stamp=self.clock)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "REQUEST":
            self.clock = max(self.clock, message.stamp)
            self.stamps[sender] = message.stamp
            self.send(sender, "REPLY")
        elif message.kind == "REPLY":
            self.replied.add(sender)
        else:
            del self.stamps[sender]
        self.try_to_enter()

    def try_to_enter(self) -> None:
        if self.wanting and len(self.replied) == len(self.others):
            if min((stamp, process) for process, stamp in self.stamps.items()) == (self.stamps[self.id], self.id):
                self.wanting = False
                self.enter()

    def on_release(self) -> None:
        del self.stamps[self.id]
        self.send_each(self.others, "RELEASE")
