import jeton


class Echoer(jeton.Node):
    def on_request(self):
        self.enter()
        self.send(self.options["coordinator"], "BOUNCE")

    def on_message(self, sender, message):
        self.send(sender, "BOUNCE")
