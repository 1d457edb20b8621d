from __future__ import annotations

import jeton

SPREAD = jeton.Rule("On first hearing the news", "send it to every neighbour.")
IGNORE = jeton.Rule("On hearing it again", "do nothing.")


@jeton.about("Flooding", summary="The news crosses every edge both ways.", cost="2e")
class Algorithm(jeton.Node):
    def __init__(self) -> None:
        self.informed = False

    def on_start(self) -> None:
        if self.informed:
            self.because(IGNORE, "knows already")
            return
        self.informed = True
        self.send_each(self.neighbours, "NEWS")
        self.output("heard", True)
        self.because(SPREAD, "tells its neighbours")

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.on_start()
