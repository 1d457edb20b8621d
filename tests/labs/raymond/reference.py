from __future__ import annotations

import jeton


class Raymond(jeton.Node):
    def __init__(self) -> None:
        self.toward = self.parent
        self.inside = False
        self.queue: list[int] = []

    def on_request(self) -> None:
        self.add(self.id)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "REQUEST":
            self.add(sender)
        else:
            self.toward = None
            self.serve()

    def on_release(self) -> None:
        self.inside = False
        self.serve()

    def add(self, asker: int) -> None:
        self.queue.append(asker)
        if self.toward is None:
            self.serve()
        elif len(self.queue) == 1:
            self.send(self.toward, "REQUEST")

    def serve(self) -> None:
        if self.inside or not self.queue:
            return
        head = self.queue.pop(0)
        if head == self.id:
            self.inside = True
            self.enter()
            return
        self.toward = head
        self.send(head, "TOKEN")
        if self.queue:
            self.send(head, "REQUEST")
