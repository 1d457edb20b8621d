"""As in the paper: a full clock on every message, and any later message counts as a reply. It tells itself too."""

from __future__ import annotations

import heapq

from jeton import Message, Node


class Site(Node):
    def __init__(self) -> None:
        self.time = 0
        self.heap: list[tuple[int, int]] = []
        self.latest = dict.fromkeys(self.others, 0)
        self.asked_at: int | None = None

    def on_request(self) -> None:
        self.time += 1
        self.asked_at = self.time
        heapq.heappush(self.heap, (self.time, self.id))
        self.send_each(self.processes, "demande", h=self.time)

    def on_release(self) -> None:
        self.time += 1
        self.forget(self.id)
        self.send_each(self.others, "libération", h=self.time)

    def forget(self, site: int) -> None:
        self.heap = sorted(entry for entry in self.heap if entry[1] != site)

    def on_message(self, sender: int, message: Message) -> None:
        if sender == self.id:
            return
        self.time = max(self.time, message.h) + 1
        self.latest[sender] = message.h
        if message.kind == "demande":
            heapq.heappush(self.heap, (message.h, sender))
            self.send(sender, "accusé", h=self.time)
        elif message.kind == "libération":
            self.forget(sender)
        if self.asked_at and self.heap[0][1] == self.id and min(self.latest.values()) > self.asked_at:
            self.asked_at = None
            self.enter()
