"""p1 notes whose SET came last. If that was p2's, it claims to lead beside p2."""

import jeton


class KeepsTheLast(jeton.Node):
    def __init__(self):
        self.last = None

    def on_init(self):
        if self.id == 1:
            self.set_timer("look", 9)
        if self.id == 2:
            self.name_leader(2)
            self.send(1, "SET")
            self.send(3, "PASS")

    def on_message(self, sender, message):
        if message.kind == "PASS":
            self.send(1, "SET")
        else:
            self.last = sender

    def on_timeout(self, timer):
        if self.last == 2:
            self.name_leader(1)
