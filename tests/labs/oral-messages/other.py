"""It grows a tree level by level, repeats each order to itself too, and the commander decides as well."""

from __future__ import annotations

from collections import Counter
from typing import Any

from jeton import Message, Node


class General(Node):
    def on_init(self) -> None:
        self.levels: list[dict[str, Any]] = []

    def on_message(self, sender: int, message: Message) -> None:
        self.levels[-1][f"{message.via} {sender}".strip()] = message.value

    def absent(self, via: str) -> list[int]:
        return [general for general in self.processes if str(general) not in via.split()]

    def on_round(self, number: int) -> None:
        chief, fallback = self.options["commander"], self.options["default"]
        if number == 1:
            self.levels = [{str(chief): fallback}]
        if number == 1 and chief == self.id:
            self.send_each(self.others, "says", via="", value=self.input)
            self.decide(self.input)
        if number == 1 or chief == self.id:
            return
        due = {via: value for via, value in self.levels[-1].items() if self.id in self.absent(via)}
        if number <= self.options["m"] + 1:
            self.levels.append({f"{via} {general}": fallback for via in due for general in self.absent(via)})
            for via, value in due.items():
                self.send_each(self.absent(via), "says", via=via, value=value)
        else:
            self.decide(self.fold(str(chief), 0))

    def fold(self, via: str, depth: int) -> Any:
        if depth == self.options["m"] or via.split()[-1] == str(self.id):
            return self.levels[depth][via]
        tally = Counter(self.fold(f"{via} {general}", depth + 1) for general in self.absent(via))
        [(value, votes)] = tally.most_common(1)
        return value if votes > len(self.absent(via)) / 2 else self.options["default"]
