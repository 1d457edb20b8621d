"""A token ring with a flaw: the token goes on circling, but p2 never takes its turn."""

import jeton


class SelfishRing(jeton.Node):
    def __init__(self):
        self.wanting = False

    def on_init(self):
        if self.id == self.options["holder"]:
            self.send(self.next, "TOKEN")

    def on_request(self):
        self.wanting = True

    def on_message(self, sender, message):
        if self.wanting and self.id != 2:
            self.wanting = False
            self.enter()
        else:
            self.send(self.next, "TOKEN")

    def on_release(self):
        self.send(self.next, "TOKEN")
