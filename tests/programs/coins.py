"""Tosses a coin at start-up and another for each value that arrives, and decides their sum."""

import jeton


class Coins(jeton.Node):
    def __init__(self):
        self.total = 0

    def on_init(self):
        self.total = self.choose([0, 1])
        self.send_each(self.others, "VALUE")

    def on_message(self, sender, message):
        self.total += self.choose([0, 1])
        self.decide(self.total)
