import jeton


class TwoPhaseCommit(jeton.Node):
    def __init__(self) -> None:
        self.awaited: set[int] = set()
        self.all_yes = self.input == "yes"

    def on_init(self) -> None:
        if self.id != self.options["coordinator"]:
            self.set_timer("question", 30)

    def on_start(self) -> None:
        if self.stored is None:
            self.awaited = set(self.others)
            self.send_each(self.others, "PREPARE")
            self.set_timer("votes", 10)

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "PREPARE":
            self.vote(sender)
        elif message.kind == "VOTE" and sender in self.awaited:
            self.awaited.remove(sender)
            self.all_yes = self.all_yes and message.yes
            if not self.awaited:
                self.announce("commit" if self.all_yes else "abort")
        elif message.kind == "QUERY" and self.stored is not None:
            self.send(sender, "DECISION", outcome=self.stored)
        elif message.kind == "DECISION":
            self.conclude(message.outcome)

    def vote(self, coordinator: int) -> None:
        if self.stored is None and self.input == "yes":
            self.store("yes")
            self.cancel_timer("question")
            self.set_timer("decision", 20)
            self.send(coordinator, "VOTE", yes=True)
        elif self.stored in (None, "abort"):
            self.conclude("abort")
            self.send(coordinator, "VOTE", yes=False)

    def on_timeout(self, timer: str) -> None:
        if timer == "votes":
            self.announce("abort")
        elif timer == "decision":
            self.send(self.options["coordinator"], "QUERY")
        else:
            self.conclude("abort")

    def on_recover(self) -> None:
        if self.id == self.options["coordinator"]:
            self.announce(self.stored or "abort")
        elif self.stored == "yes":
            self.send(self.options["coordinator"], "QUERY")
        elif self.stored is None:
            self.conclude("abort")

    def announce(self, outcome: str) -> None:
        self.awaited = set()
        self.conclude(outcome)
        self.send_each(self.others, "DECISION", outcome=outcome)

    def conclude(self, outcome: str) -> None:
        self.store(outcome)
        self.decide(outcome)
        for timer in ("question", "votes", "decision"):
            self.cancel_timer(timer)
