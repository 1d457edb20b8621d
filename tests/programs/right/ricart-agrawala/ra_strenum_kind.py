from enum import Enum

import jeton


class K(str, Enum):
    REQ = "req"
    OK = "ok"


class Solution(jeton.Node):
    def __init__(self):
        self.clock = 0
        self.state = "RELEASED"
        self.my = None
        self.oks = set()
        self.deferred = []

    def on_request(self):
        self.clock += 1
        self.state = "WANTED"
        self.my = (self.clock, self.id)
        self.oks = set()
        self.send_each(self.others, K.REQ, ts=self.clock)

    def on_message(self, sender, message):
        if message.kind == K.REQ:
            self.clock = max(self.clock, message.ts) + 1
            if self.state == "HELD" or (self.state == "WANTED" and self.my < (message.ts, sender)):
                self.deferred.append(sender)
            else:
                self.send(sender, K.OK)
        else:
            self.oks.add(sender)
            if len(self.oks) == len(self.others):
                self.state = "HELD"
                self.enter()

    def on_release(self):
        self.state = "RELEASED"
        for p in self.deferred:
            self.send(p, K.OK)
        self.deferred = []
