from __future__ import annotations

from typing import Any

import jeton

SEND = jeton.Rule("To broadcast", "send the value to the others, and deliver it.")
DELIVER = jeton.Rule("On DATA", "deliver it.")


@jeton.about("Best effort", summary="The sender tells everyone, and nobody passes it on.", cost="n-1")
class Algorithm(jeton.Node):
    def on_broadcast(self, value: Any) -> None:
        self.send_each(self.others, "DATA", value=value)
        self.deliver(value)
        self.because(SEND)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.deliver(message.value)
        self.because(DELIVER)
