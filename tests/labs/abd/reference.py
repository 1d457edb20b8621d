from typing import Any

import jeton


class Abd(jeton.Node):
    def __init__(self) -> None:
        self.tag, self.value = (0, 0), None
        self.phase = 0
        self.answered: set[int] = set()
        self.writing, self.result = False, None

    def on_write(self, value: Any) -> None:
        self.writing, self.result = True, value
        self.begin("QUERY")

    def on_read(self) -> None:
        self.begin("QUERY")

    def begin(self, kind: str, **fields: Any) -> None:
        self.answered = {self.id}
        self.send_each(self.others, kind, phase=self.phase, **fields)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "QUERY":
            self.send(sender, "REPLY", phase=message.phase, tag=self.tag, value=self.value)
        elif message.kind == "UPDATE":
            self.keep(message)
            self.send(sender, "ACK", phase=message.phase)
        elif message.phase == self.phase and self.answered:
            if message.kind == "REPLY":
                self.keep(message)
            self.answered.add(sender)
            if len(self.answered) > len(self.processes) / 2:
                self.phase += 1
                self.update() if message.kind == "REPLY" else self.finish()

    def keep(self, message: jeton.Message) -> None:
        if message.tag > self.tag:
            self.tag, self.value = message.tag, message.value

    def update(self) -> None:
        if self.writing:
            self.tag, self.value = (self.tag[0] + 1, self.id), self.result
        self.result = self.value
        self.begin("UPDATE", tag=self.tag, value=self.value)

    def finish(self) -> None:
        self.output("return", self.result)
        self.answered, self.writing, self.result = set(), False, None
