import jeton

ASK, GO, DONE = range(3)
NOBODY = object()


class Spare(jeton.Node):
    def on_request(self):
        """To do."""


class Link:
    __slots__ = ("who", "before", "after")

    def __init__(self, who):
        self.who, self.before, self.after = who, self, self


class Desk:
    def __init__(self, node):
        self.node, self.ends, self.holder = node, Link(None), NOBODY

    def add(self, who):
        link = Link(who)
        link.before, link.after = self.ends.before, self.ends
        link.before.after = self.ends.before = link

    def serve(self):
        first = self.ends.after
        if self.holder is NOBODY and first is not self.ends:
            self.ends.after, first.after.before = first.after, self.ends
            self.holder = first.who
            self.node.send(first.who, GO)


class Solution(jeton.Node):
    def __init__(self):
        self.desk = Desk(self)

    def on_request(self):
        self.send(self.options["coordinator"], ASK)

    def on_release(self):
        self.send(self.options["coordinator"], DONE)

    def on_message(self, sender, message):
        if message.kind == GO:
            self.enter()
        elif message.kind == ASK:
            self.desk.add(sender)
        else:
            self.desk.holder = NOBODY
        self.desk.serve()
