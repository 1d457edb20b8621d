import jeton


class Chatter(jeton.Node):
    def on_request(self):
        self.send_each(self.others, "MURMUR")

    def on_message(self, sender, message):
        self.send_each(self.others, "MURMUR")
