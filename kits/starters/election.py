from __future__ import annotations

import jeton

JOIN = jeton.Rule("On first hearing of an election", "send HERE to everyone.")
NAME = jeton.Rule("When all are here", "name the highest id.")


@jeton.about("Roll call", summary="All give their ids, and the highest leads.", cost="n(n-1)")
class Algorithm(jeton.Node):
    def __init__(self) -> None:
        self.here: set[int] = set()

    def on_elect(self) -> None:
        if self.id not in self.here:
            self.here.add(self.id)
            self.send_each(self.others, "HERE")
            self.because(JOIN, "tells everyone that it is here")
        if len(self.here) == len(self.processes):
            self.name_leader(max(self.here))
            self.because(NAME, f"names p{max(self.here)}")

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.here.add(sender)
        self.on_elect()
