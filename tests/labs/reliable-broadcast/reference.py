from typing import Any

import jeton


class Reliable(jeton.Node):
    def __init__(self) -> None:
        self.count = 0
        self.holders: dict[tuple[int, int], set[int]] = {}
        self.delivered: set[tuple[int, int]] = set()

    def on_broadcast(self, value: Any) -> None:
        self.count += 1
        self.hear(self.id, self.id, self.count, value)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.hear(sender, message.origin, message.number, message.value)

    def hear(self, carrier: int, origin: int, number: int, value: Any) -> None:
        key = (origin, number)
        if key in self.delivered:
            return
        if key not in self.holders:
            self.holders[key] = {self.id}
            self.send_each(self.others, "DATA", origin=origin, number=number, value=value)
        self.holders[key].add(carrier)
        if self.options["method"] == "eager" or len(self.holders[key]) > len(self.processes) / 2:
            del self.holders[key]
            self.delivered.add(key)
            self.deliver(value)
