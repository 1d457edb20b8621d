import jeton


class LeLann(jeton.Node):
    def __init__(self) -> None:
        self.wanting = False

    def on_init(self) -> None:
        if self.id == self.options["holder"]:
            self.pass_on()

    def on_request(self) -> None:
        self.wanting = True

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if self.wanting:
            self.enter()
        else:
            self.pass_on()

    def on_release(self) -> None:
        self.wanting = False
        self.pass_on()

    def pass_on(self) -> None:
        self.send(self.next, "TOKEN")
