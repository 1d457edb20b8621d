import jeton


class Solution(jeton.Node):
    def __init__(self):
        self.part = False

    def on_elect(self):
        if not self.part:
            self.part = True
            self.send(self.next, "E", uid=self.id)

    def on_message(self, sender, m):
        if m.kind == "E":
            if m.uid > self.id:
                self.part = True
                self.send(self.next, "E", uid=m.uid)
            elif m.uid < self.id:
                if not self.part:
                    self.part = True
                    self.send(self.next, "E", uid=self.id)
            else:
                self.send(self.next, "L", uid=self.id)
        else:
            if m.uid != self.id:
                self.name_leader(m.uid)
            self.part = False
            if m.uid != self.id:
                self.send(self.next, "L", uid=m.uid)
