import jeton


class ChangRoberts(jeton.Node):
    def __init__(self) -> None:
        self.takes_part = False

    def on_elect(self) -> None:
        if not self.takes_part:
            self.put_forward(self.id)

    def put_forward(self, candidate: int) -> None:
        self.takes_part = True
        self.send(self.next, "ELECTION", id=candidate)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "ELECTED":
            self.takes_part = False
            self.name_leader(message.id)
            if message.id != self.id:
                self.send(self.next, "ELECTED", id=message.id)
        elif message.id == self.id:
            self.send(self.next, "ELECTED", id=self.id)
        elif message.id > self.id:
            self.put_forward(message.id)
        else:
            self.on_elect()
