from __future__ import annotations

import jeton


class Echo(jeton.Node):
    def __init__(self) -> None:
        self.joined = False
        self.up: int | None = None
        self.heard: set[int] = set()

    def on_start(self) -> None:
        self.joined = True
        self.send_each(self.neighbours, "WAVE")
        self.finish()

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.heard.add(sender)
        if not self.joined:
            self.joined, self.up = True, sender
            self.output("parent", sender)
            self.send_each([other for other in self.neighbours if other != sender], "WAVE")
        self.finish()

    def finish(self) -> None:
        if len(self.heard) < len(self.neighbours):
            return
        if self.up is None:
            self.output("decide", True)
        else:
            self.send(self.up, "WAVE")
