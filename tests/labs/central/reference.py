from __future__ import annotations

import jeton


class Central(jeton.Node):
    def __init__(self) -> None:
        self.busy = False
        self.queue: list[int] = []

    def on_request(self) -> None:
        self.send(self.options["coordinator"], "REQUEST")

    def on_release(self) -> None:
        self.send(self.options["coordinator"], "RELEASE")

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "REPLY":
            self.enter()
        elif message.kind == "REQUEST":
            self.queue.append(sender)
        else:
            self.busy = False
        if self.queue and not self.busy:
            self.busy = True
            self.send(self.queue.pop(0), "REPLY")
