import logging
import threading
from collections import deque
from enum import Enum, auto

import jeton


class Kind(Enum):
    ASK = auto()
    GO = auto()
    DONE = auto()


class Solution(jeton.Node):
    def __init__(self):
        self.log = logging.getLogger(f"p{self.id}")
        self.lock = threading.RLock()
        self.taken = threading.Lock()
        self.waiting = deque()
        self.enqueue = self.waiting.append
        self.table = {Kind.ASK: self.__asked, Kind.GO: lambda _: self.enter(), Kind.DONE: self.done}

    def on_request(self):
        self.send(self.options["coordinator"], Kind.ASK)

    def on_release(self):
        self.send(self.options["coordinator"], Kind.DONE)

    def on_message(self, sender, message):
        with self.lock:
            self.log.debug("%s from %s", message.kind.name, sender)
            self.table[message.kind](sender)
            if self.waiting and self.taken.acquire(blocking=False):
                self.send(self.waiting.popleft(), Kind.GO)

    def __asked(self, sender):
        self.enqueue(sender)

    def done(self, _):
        self.taken.release()


class Client(Solution):
    pass


class Coordinator(Solution):
    pass
