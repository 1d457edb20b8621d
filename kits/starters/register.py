from __future__ import annotations

from typing import Any

import jeton

ASK = jeton.Rule("To read or write", "ask the first process.")
KEEP = jeton.Rule("On READ or WRITE", "do it, and answer with the value.")
RETURN = jeton.Rule("On DONE", "return its value.")


@jeton.about("One copy", summary="The first process keeps the value.", cost="2")
class Algorithm(jeton.Node):
    def __init__(self) -> None:
        self.value = None

    def on_write(self, value: Any) -> None:
        self.send(self.processes[0], "WRITE", value=value)
        self.because(ASK)

    def on_read(self) -> None:
        self.send(self.processes[0], "READ")
        self.because(ASK)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "DONE":
            self.output("return", message.value)
            self.because(RETURN)
            return
        if message.kind == "WRITE":
            self.value = message.value
        self.send(sender, "DONE", value=self.value)
        self.because(KEEP)
