"""The table is a list, written on leaving, and a free entry takes no number."""

from __future__ import annotations

from collections import deque

from jeton import Message, Node


class Site(Node):
    def __init__(self) -> None:
        self.status = "has" if self.options["holder"] == self.id else "lacks"
        self.served = [0] * len(self.processes)
        self.count = 0
        self.waiting: deque[list[int]] = deque()

    def on_request(self) -> None:
        if self.status == "has":
            self.status = "uses"
            self.enter()
            return
        self.count += 1
        for site in self.others:
            self.send(site, "want", entry=[self.processes.index(self.id), self.count])

    def on_message(self, sender: int, message: Message) -> None:
        if message.kind == "take":
            self.status, self.served = "uses", message.served
            self.enter()
        else:
            self.waiting.append(message.entry)
            if self.status == "has":
                self.on_release()

    def on_release(self) -> None:
        self.served[self.processes.index(self.id)] = self.count
        self.waiting = deque(entry for entry in self.waiting if entry[1] > self.served[entry[0]])
        self.status = "lacks" if self.waiting else "has"
        if self.waiting:
            self.send(self.processes[self.waiting.popleft()[0]], "take", served=self.served)
