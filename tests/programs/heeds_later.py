"""p1 enters unasked if FIRE arrives after ARM, and ignores it before."""

import jeton


class HeedsLater(jeton.Node):
    def __init__(self):
        self.is_armed = False

    def on_init(self):
        if self.id != 1:
            self.send(1, "FIRE" if self.id == 2 else "ARM")

    def on_request(self):
        pass

    def on_message(self, sender, message):
        if message.kind == "ARM":
            self.is_armed = True
        elif self.is_armed:
            self.enter()
