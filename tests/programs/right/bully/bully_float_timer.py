import jeton


class Solution(jeton.Node):
    def __init__(self):
        self.phase = None
        self.leader = None

    def on_elect(self):
        self.call()

    def on_recover(self):
        self.call()

    def call(self):
        higher = [p for p in self.others if p > self.id]
        self.cancel_timer("coord")
        if not higher:
            return self.win()
        self.phase = "ok"
        self.send_each(higher, "ELECTION")
        self.set_timer("ok", self.options["timeout"])

    def win(self):
        self.phase = None
        self.leader = self.id
        self.name_leader(self.id)
        self.send_each([p for p in self.others if p < self.id], "COORD")

    def on_timeout(self, timer):
        if timer == "ok":
            self.win()
        else:
            self.call()

    def on_message(self, sender, m):
        if m.kind == "ELECTION":
            self.send(sender, "OK")
            if self.phase is None:
                self.call()
        elif m.kind == "OK":
            if self.phase == "ok":
                self.phase = "coord"
                self.cancel_timer("ok")
                self.set_timer("coord", 2.0 * self.options["timeout"])
        else:
            old = self.leader
            self.phase = None
            self.cancel_timer("ok")
            self.cancel_timer("coord")
            self.leader = sender
            self.name_leader(sender)
            if old is not None and sender < old:
                self.call()
