import jeton


class Lingerer(jeton.Node):
    def __init__(self):
        self.heard = set()

    def on_round(self, number):
        self.heard.add(self.input)
        if number <= self.options["f"] + 2:  # one round more than needed
            self.send_each(self.others, "NEWS", values=sorted(self.heard))
        else:
            self.decide(min(self.heard))

    def on_message(self, sender, message):
        self.heard.update(message.values)
