"""As in the paper: two routines run after every event, and a flag says whether it has asked."""

from __future__ import annotations

from jeton import Message, Node


class Site(Node):
    def on_init(self) -> None:
        self.holder = self.id if self.options["holder"] == self.id else self.parent
        self.using = self.asked = False
        self.request_q: tuple[int, ...] = ()

    def on_request(self) -> None:
        self.request_q += (self.id,)
        self.proceed()

    def on_release(self) -> None:
        self.using = False
        self.proceed()

    def on_message(self, sender: int, message: Message) -> None:
        if message.kind == "privilege":
            self.holder = self.id
        else:
            self.request_q += (sender,)
        self.proceed()

    def proceed(self) -> None:
        if self.holder == self.id and not self.using and self.request_q:
            self.holder, self.request_q, self.asked = self.request_q[0], self.request_q[1:], False
            self.using = self.holder == self.id
            if self.using:
                self.enter()
            else:
                self.send(self.holder, "privilege")
        if self.holder != self.id and self.request_q and not self.asked:
            self.asked = True
            self.send(self.holder, "please")
