from __future__ import annotations

import jeton


class ChandyLamport(jeton.Node):
    def __init__(self) -> None:
        self.balance = 0
        self.recorded = False
        self.open: set[int] = set()

    def on_init(self) -> None:
        self.balance = self.input

    def on_transfer(self, to: int, amount: int) -> None:
        self.balance -= amount
        self.send(to, "TRANSFER", amount=amount)

    def on_start(self) -> None:
        if not self.recorded:
            self.record()
            self.finish()

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "MARKER":
            if not self.recorded:
                self.record()
            self.open.discard(sender)
            self.finish()
            return
        transfer = {"from": sender, "amount": message.amount}
        self.balance += message.amount
        self.output("credit", transfer)
        if sender in self.open:
            self.output("in-transit", transfer)

    def record(self) -> None:
        self.recorded, self.open = True, set(self.neighbours)
        self.output("record", self.balance)
        self.send_each(self.neighbours, "MARKER")

    def finish(self) -> None:
        if not self.open:
            self.output("complete", True)
