"""p2 and p3 each echo p1 three times. They seem alike, until p1 enters unasked because FIRST has finished first."""

import jeton

ECHOES = 3
FIRST = 2


class MindsWhoIsFirst(jeton.Node):
    def __init__(self):
        self.done = set()

    def on_init(self):
        if self.id == 1:
            self.send_each(self.others, "PING", count=1)

    def on_message(self, sender, message):
        if self.id != 1:
            self.send(1, "ECHO", count=message.count)
        elif message.count < ECHOES:
            self.send(sender, "PING", count=message.count + 1)
        else:
            if sender == FIRST and not self.done:
                self.enter()
            self.done.add(sender)
