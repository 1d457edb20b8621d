"""With one timer and a count of its elections. A winner tells everyone, itself included."""

from jeton import Message, Node


class Candidate(Node):
    running = False
    beaten = False
    boss = -1
    elections = 0

    def on_elect(self) -> None:
        if not self.running:
            self.run()

    on_recover = on_elect

    def run(self) -> None:
        self.running, self.beaten = True, False
        self.elections += 1
        if self.id == max(self.processes):
            return self.on_timeout("wait")
        self.send_each([process for process in self.processes if process > self.id], "anyone?")
        self.set_timer("wait", self.options["timeout"])

    def on_timeout(self, timer: str) -> None:
        if self.beaten:
            return self.run()
        self.running, self.boss = False, self.id
        self.name_leader(self.id)
        self.send_each(self.processes, "me")

    def on_message(self, sender: int, message: Message) -> None:
        if message.kind == "anyone?":
            self.send(sender, "alive")
            self.on_elect()
        elif message.kind == "alive" and self.running and not self.beaten:
            self.beaten = True
            self.set_timer("wait", 2 * self.options["timeout"])
        elif message.kind == "me" and sender > self.id:
            self.cancel_timer("wait")
            self.name_leader(sender)
            before, self.boss, self.running = self.boss, sender, False
            if sender < before:
                self.run()
