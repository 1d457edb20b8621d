from __future__ import annotations

from itertools import permutations
from typing import Any

import jeton


class OralMessages(jeton.Node):
    def __init__(self) -> None:
        self.heard: dict[tuple[int, ...], Any] = {}

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.heard[message.path] = message.value

    def on_round(self, number: int) -> None:
        root = (self.options["commander"],)
        if self.id in root:
            if number == 1:
                self.send_each(self.others, "ORDER", path=root, value=self.input)
        elif number == self.options["m"] + 2:
            self.decide(self.worth(root))
        elif number > 1:
            for rest in permutations(self.off(root), number - 2):
                path = root + rest
                self.send_each(self.off(path), "ORDER", path=(*path, self.id), value=self.said(path))

    def off(self, path: tuple[int, ...]) -> list[int]:
        return [other for other in self.others if other not in path]

    def said(self, path: tuple[int, ...]) -> Any:
        return self.heard.get(path, self.options["default"])

    def worth(self, path: tuple[int, ...]) -> Any:
        if len(path) > self.options["m"]:
            return self.said(path)
        votes = [self.said(path)] + [self.worth((*path, other)) for other in self.off(path)]
        best = max(votes, key=votes.count)
        return best if 2 * votes.count(best) > len(votes) else self.options["default"]
