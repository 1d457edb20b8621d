from __future__ import annotations

import jeton


class Paxos(jeton.Node):
    def __init__(self) -> None:
        self.promised = 0
        self.accepted: tuple[int, object] = (0, None)
        self.attempts = 0
        self.decided = False
        self.phase = "idle"
        self.answered: set[int] = set()
        self.best: tuple[int, object] = (0, None)

    def save(self) -> None:
        self.store([self.promised, self.accepted, self.attempts, self.decided])

    def on_recover(self) -> None:
        if self.stored:
            self.promised, self.accepted, self.attempts, self.decided = self.stored
        if self.attempts:
            self.on_start()

    def ballot(self) -> int:
        return sorted(self.processes).index(self.id) + 1 + (self.attempts - 1) * len(self.processes)

    def on_start(self) -> None:
        if self.decided or self.attempts == self.options["attempts"]:
            return
        self.attempts += 1
        self.save()
        self.phase, self.answered, self.best = "PROMISE", set(), (0, self.input)
        self.send_each(self.options["acceptors"], "PREPARE", ballot=self.ballot())
        self.set_timer("retry", 30)

    def on_timeout(self, timer: str) -> None:
        self.on_start()

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "DECIDED":
            self.learn(message.value)
        elif message.kind == "PREPARE" and message.ballot > self.promised:
            self.promised = message.ballot
            self.save()
            self.send(sender, "PROMISE", ballot=message.ballot, accepted=self.accepted)
        elif message.kind == "ACCEPT" and message.ballot >= self.promised:
            self.promised, self.accepted = message.ballot, (message.ballot, message.value)
            self.save()
            self.send(sender, "ACCEPTED", ballot=message.ballot)
        elif message.kind == self.phase and message.ballot == self.ballot():
            self.answered.add(sender)
            if message.kind == "PROMISE" and message.accepted[0] > self.best[0]:
                self.best = message.accepted
            if 2 * len(self.answered) > len(self.options["acceptors"]):
                self.go_on(self.best[1])

    def go_on(self, value: object) -> None:
        if self.phase == "PROMISE":
            self.phase, self.answered = "ACCEPTED", set()
            self.send_each(self.options["acceptors"], "ACCEPT", ballot=self.ballot(), value=value)
        else:
            self.send_each(self.others, "DECIDED", value=value)
            self.learn(value)

    def learn(self, value: object) -> None:
        self.decided, self.phase, self.answered, self.best = True, "idle", set(), (0, None)
        self.save()
        self.cancel_timer("retry")
        self.decide(value)
