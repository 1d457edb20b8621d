from __future__ import annotations

import jeton

ASK = jeton.Rule("To enter", "send REQUEST to the server, and enter on GRANT.")
LEAVE = jeton.Rule("To leave", "send RELEASE to the server.")
SERVE = jeton.Rule("As the server", "queue each REQUEST, and send GRANT to the head of the queue.")


@jeton.about("A server", summary="The first process lets one in at a time.", cost="3")
class Algorithm(jeton.Node):
    def __init__(self) -> None:
        self.queue: list[int] = []
        self.waiting = False

    def on_request(self) -> None:
        self.waiting = True
        self.send(self.processes[0], "REQUEST")
        self.because(ASK, "asks the server")

    def on_release(self) -> None:
        self.send(self.processes[0], "RELEASE")
        self.because(LEAVE, "tells the server")

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "GRANT":
            self.waiting = False
            self.enter()
            self.because(ASK, "enters")
        elif message.kind == "REQUEST":
            self.queue.append(sender)
            self.because(SERVE, f"queues p{sender}")
            if len(self.queue) == 1:
                self.send(sender, "GRANT")
        else:
            self.queue = self.queue[1:]
            self.because(SERVE, f"takes p{sender} off the queue")
            if self.queue:
                self.send(self.queue[0], "GRANT")

    def on_show(self) -> None:
        self.show(queue=self.queue, awaits={"GRANT": [self.processes[0]] if self.waiting else []})
