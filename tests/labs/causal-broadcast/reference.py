from typing import Any

import jeton


class Causal(jeton.Node):
    def __init__(self) -> None:
        self.counts = dict.fromkeys(self.processes, 0)
        self.held: list[tuple[int, dict[int, int], Any]] = []

    def on_broadcast(self, value: Any) -> None:
        self.counts[self.id] += 1
        self.send_each(self.others, "DATA", stamp=self.counts, value=value)
        self.deliver(value)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.held.append((sender, message.stamp, message.value))
        while ready := [one for one in self.held if self.is_ready(one[0], one[1])]:
            self.held.remove(ready[0])
            origin, _, value = ready[0]
            self.counts[origin] += 1
            self.deliver(value)

    def is_ready(self, sender: int, stamp: dict[int, int]) -> bool:
        is_next = stamp[sender] == self.counts[sender] + 1
        return is_next and all(stamp[other] <= self.counts[other] for other in self.processes if other != sender)
