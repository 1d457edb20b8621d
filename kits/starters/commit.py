from __future__ import annotations

import jeton

VOTE = jeton.Rule("On first hearing of the transaction", "send your vote to everyone.")
DECIDE = jeton.Rule("With every vote", "commit if all are yes, and otherwise abort.")


@jeton.about("Open vote", summary="Everyone hears every vote.", cost="n(n-1)")
class Algorithm(jeton.Node):
    def __init__(self) -> None:
        self.votes: dict[int, str] = {}

    def on_start(self) -> None:
        if self.id not in self.votes:
            self.votes[self.id] = self.input
            self.send_each(self.others, "VOTE", value=self.input)
            self.because(VOTE, f"votes {self.input}")
        if len(self.votes) == len(self.processes):
            self.decide("abort" if "no" in self.votes.values() else "commit")
            self.because(DECIDE)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.votes[sender] = message.value
        self.on_start()
