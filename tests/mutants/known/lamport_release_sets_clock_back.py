import heapq
from dataclasses import dataclass

import jeton


@dataclass(order=True, frozen=True)
class Req:
    ts: int
    pid: int


class Solution(jeton.Node):
    def __init__(self):
        self.time = 0
        self.q = []
        self.mine = None
        self.acks = set()
        self.inside = False

    def on_request(self):
        self.time += 1
        self.mine = Req(self.time, self.id)
        heapq.heappush(self.q, self.mine)
        self.acks = set()
        self.send_each(self.others, "REQ", req=self.mine, ts=self.time)

    def on_message(self, sender, m):
        self.time = (m.ts if m.kind == "REL" else max(self.time, m.ts)) + 1
        if m.kind == "REQ":
            heapq.heappush(self.q, m.req)
            self.send(sender, "ACK", ts=self.time)
        elif m.kind == "ACK":
            self.acks.add(sender)
        else:
            self.q = [r for r in self.q if r.pid != sender]
            heapq.heapify(self.q)
        if self.mine and not self.inside and self.q[0] == self.mine and len(self.acks) == len(self.others):
            self.inside = True
            self.enter()

    def on_release(self):
        self.inside = False
        self.q.remove(self.mine)
        heapq.heapify(self.q)
        self.mine = None
        self.time += 1
        self.send_each(self.others, "REL", ts=self.time)
