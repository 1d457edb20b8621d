"""It stores all that it knows, handles its own messages at once, and answers any ballot once it has decided."""

from __future__ import annotations

from typing import Any

import jeton


class Synod(jeton.Node):
    def __init__(self) -> None:
        self.log: dict[str, Any] = {"floor": 0, "vote": [0, None], "mine": 0, "tries": 0}
        self.replies: dict[int, Any] = {}
        self.wanted = ""
        self.value = None

    def on_recover(self) -> None:
        self.log = self.stored or self.log
        if self.log["tries"]:
            self.on_start()

    def on_timeout(self, timer: str) -> None:
        self.on_start()

    def on_start(self) -> None:
        if "result" not in self.log and self.log["tries"] < self.options["attempts"]:
            rank = sum(one <= self.id for one in self.processes)
            self.log.update(mine=rank + self.log["tries"] * len(self.processes), tries=self.log["tries"] + 1)
            self.set_timer("again", 30)
            self.ask("1a", "1b", None)
        self.store(self.log)

    def ask(self, kind: str, answer: str, value: Any) -> None:
        self.replies, self.wanted, self.value = {}, answer, value
        for acceptor in self.options["acceptors"]:
            self.post(acceptor, kind, self.log["mine"], value)

    def post(self, to: int, kind: str, number: int, data: Any) -> None:
        if to == self.id:
            self.take(to, kind, number, data)
        else:
            self.send(to, kind, number=number, data=data)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.take(sender, message.kind, message.number, message.data)
        self.store(self.log)

    def take(self, sender: int, kind: str, number: int, data: Any) -> None:
        if "result" in self.log:
            if kind in ("1a", "2a"):
                self.post(sender, "done", 0, self.log["result"])
        elif kind == "done":
            self.log, self.replies, self.wanted, self.value = {"result": data, "tries": 0}, {}, "", None
            self.decide(data)
        elif kind == "1a" and number > self.log["floor"]:
            self.log["floor"] = number
            self.post(sender, "1b", number, self.log["vote"])
        elif kind == "2a" and number >= self.log["floor"]:
            self.log.update(floor=number, vote=[number, data])
            self.post(sender, "2b", number, None)
        elif kind == self.wanted and number == self.log["mine"]:
            self.replies[sender] = data
            if len(self.replies) > len(self.options["acceptors"]) // 2:
                self.close(kind)

    def close(self, kind: str) -> None:
        if kind == "1b":
            number, value = max(self.replies.values(), key=lambda vote: vote[0])
            self.ask("2a", "2b", value if number else self.input)
        else:
            value = self.value
            for process in self.processes:
                self.post(process, "done", 0, value)
