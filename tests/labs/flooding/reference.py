import jeton


class Flooding(jeton.Node):
    def __init__(self) -> None:
        self.known = {self.input}

    def on_round(self, number: int) -> None:
        if number <= self.options["f"] + 1:
            self.send_each(self.others, "VALUES", values=self.known)
        else:
            self.decide(min(self.known))

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.known |= message.values
