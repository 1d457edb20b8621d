from __future__ import annotations

from typing import Any

import jeton

SUBMIT = jeton.Rule("To broadcast", "send the value to the first process.")
RELAY = jeton.Rule("On SUBMIT", "send the value to every process.")
DELIVER = jeton.Rule("On VALUE", "deliver it.")


@jeton.about("A relay", summary="The first process passes each value on.", cost="n+1")
class Algorithm(jeton.Node):
    def on_broadcast(self, value: Any) -> None:
        self.send(self.processes[0], "SUBMIT", value=value)
        self.because(SUBMIT)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "SUBMIT":
            self.send_each(self.processes, "VALUE", value=message.value)
            self.because(RELAY)
        else:
            self.deliver(message.value)
            self.because(DELIVER)
