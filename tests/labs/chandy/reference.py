from __future__ import annotations

import jeton


class Chandy(jeton.Node):
    def __init__(self) -> None:
        self.number = 0
        self.inside = False
        self.queue: list[tuple[int, int]] = []
        self.f: dict[int, int] | None = None

    def on_init(self) -> None:
        if self.id == self.options["holder"]:
            self.f = dict.fromkeys(self.processes, 0)

    def on_request(self) -> None:
        self.number += 1
        if self.f is not None:
            self.enter_with(self.f)
        else:
            self.send_each(self.others, "REQUEST", number=self.number)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "TOKEN":
            self.enter_with(message.f)
        else:
            self.queue.append((sender, message.number))
            self.serve()

    def on_release(self) -> None:
        self.inside = False
        self.serve()

    def enter_with(self, f: dict[int, int]) -> None:
        f[self.id] = self.number
        self.f, self.inside = f, True
        self.enter()

    def serve(self) -> None:
        while self.queue and self.f is not None and not self.inside:
            process, number = self.queue.pop(0)
            if number > self.f[process]:
                self.send(process, "TOKEN", f=self.f)
                self.f = None
