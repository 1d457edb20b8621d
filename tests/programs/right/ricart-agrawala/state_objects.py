import itertools
from collections import defaultdict, namedtuple

import jeton

Stamp = namedtuple("Timestamp", "time who")


class Idle:
    def defers(self, node, stamp):
        return False


class Asking:
    def defers(self, node, stamp):
        return node.mine < stamp


class Waiter:
    def __init__(self, who):
        self.who = who


class Clock:
    time = 0


IDLE, ASKING, FIRST_CLOCK = Idle(), Asking(), Clock()


class Solution(jeton.Node):
    def __init__(self):
        self.phase, self.time, self.deferred = IDLE, FIRST_CLOCK, set()
        self.granted = defaultdict(lambda: False)

    def on_request(self):
        self.time.time += 1
        self.phase, self.mine, self.count = ASKING, Stamp(self.time.time, self.id), itertools.count(1)
        self.send_each(self.others, "ASK", stamp=self.mine)
        if not self.others:
            self.enter()

    def on_message(self, sender, message):
        if message.kind == "OK":
            assert self.phase is ASKING and not self.granted[sender]
            self.granted[sender] = True
            if next(self.count) == len(self.others):
                self.enter()
            return
        self.time.time = max(self.time.time, message.stamp.time)
        if self.phase.defers(self, message.stamp):
            self.deferred.add(Waiter(sender))
        else:
            self.send(sender, "OK")

    def on_release(self):
        self.phase, self.mine = IDLE, None
        self.granted.clear()
        while self.deferred:
            self.send(self.deferred.pop().who, "OK")
