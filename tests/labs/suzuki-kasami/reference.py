from __future__ import annotations

import jeton


class SuzukiKasami(jeton.Node):
    def __init__(self) -> None:
        self.inside = False
        self.rn: dict[int, int] = {}
        self.ln: dict[int, int] | None = None
        self.queue: list[int] = []

    def on_init(self) -> None:
        self.rn = dict.fromkeys(self.processes, 0)
        if self.id == self.options["holder"]:
            self.ln = dict(self.rn)

    def on_request(self) -> None:
        if self.ln is not None:
            self.inside = True
            self.enter()
        else:
            self.rn[self.id] += 1
            self.send_each(self.others, "REQUEST", number=self.rn[self.id])

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "TOKEN":
            self.ln, self.queue, self.inside = message.ln, message.queue, True
            self.enter()
            return
        self.rn[sender] = max(self.rn[sender], message.number)
        if self.ln is not None and not self.inside and self.rn[sender] > self.ln[sender]:
            self.pass_token(sender)

    def on_release(self) -> None:
        self.inside = False
        if self.ln is None:
            return
        self.ln[self.id] = self.rn[self.id]
        for other in sorted(self.others):
            if self.rn[other] > self.ln[other] and other not in self.queue:
                self.queue.append(other)
        if self.queue:
            self.pass_token(self.queue.pop(0))

    def pass_token(self, to: int) -> None:
        self.send(to, "TOKEN", ln=self.ln, queue=self.queue)
        self.ln, self.queue = None, []
