from __future__ import annotations

import jeton


class Raft(jeton.Node):
    def __init__(self) -> None:
        self.term = 0
        self.vote: int | None = None
        # Each entry is a term and a command. The one at index 0 stands for the empty log.
        self.entries: list[tuple[int, object]] = [(0, None)]
        self.commit = 0
        self.leader: int | None = None
        self.votes: set[int] = set()
        self.previous: dict[int, int] = {}
        self.matched: dict[int, int] = {}
        self.pending: list[object] = []

    def save(self) -> None:
        self.store([self.term, self.vote, self.entries, self.commit])

    def on_init(self) -> None:
        self.set_timer("election", self.options["timeout"])

    def on_recover(self) -> None:
        if self.stored:
            self.term, self.vote, self.entries, self.commit = self.stored
        self.on_init()

    def on_timeout(self, timer: str) -> None:
        if timer == "heartbeat":
            self.replicate()
            return
        self.enter_term(self.term + 1)
        self.vote, self.votes = self.id, {self.id}
        self.send_each(self.others, "REQUEST-VOTE", term=self.term, last=self.last())
        self.on_init()
        self.save()

    def on_broadcast(self, value: object) -> None:
        self.pending.append(value)
        self.submit()
        self.save()

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.term > self.term:
            self.enter_term(message.term)
        if message.kind == "FORWARD":
            self.pending.append(message.value)
        elif message.term < self.term:
            return
        elif message.kind == "REQUEST-VOTE":
            self.consider(sender, message)
        elif message.kind == "VOTE":
            self.count(sender)
        elif message.kind == "APPEND":
            self.follow(sender, message)
        elif self.leader == self.id:
            self.note_match(sender, message)
        self.submit()
        self.save()

    def last(self) -> list[int]:
        return [self.entries[-1][0], len(self.entries)]

    def enter_term(self, term: int) -> None:
        if self.leader == self.id:
            self.cancel_timer("heartbeat")
            self.on_init()
        self.term, self.vote, self.leader, self.votes = term, None, None, set()
        self.previous, self.matched = {}, {}
        self.output("term", term)
        self.name_leader(None)

    def consider(self, sender: int, message: jeton.Message) -> None:
        if self.vote in (None, sender) and message.last >= self.last():
            self.vote = sender
            self.send(sender, "VOTE", term=self.term)
            self.on_init()

    def count(self, sender: int) -> None:
        if not self.votes:
            return
        self.votes.add(sender)
        if 2 * len(self.votes) > len(self.processes):
            self.leader, self.votes = self.id, set()
            self.previous = dict.fromkeys(self.others, len(self.entries) - 1)
            self.matched = dict.fromkeys(self.others, 0)
            self.name_leader(self.id)
            self.cancel_timer("election")
            self.replicate()

    def submit(self) -> None:
        if self.leader is None or not self.pending:
            return
        if self.leader == self.id:
            self.entries += [(self.term, value) for value in self.pending]
            self.replicate()
        else:
            for value in self.pending:
                self.send(self.leader, "FORWARD", term=self.term, value=value)
        self.pending = []

    def replicate(self) -> None:
        for other in self.others:
            self.send_entries(other)
        self.set_timer("heartbeat", self.options["heartbeat"])

    def send_entries(self, to: int) -> None:
        index = self.previous[to]
        before, new = self.entries[index][0], self.entries[index + 1 :]
        self.send(to, "APPEND", term=self.term, index=index, before=before, new=new, commit=self.commit)

    def follow(self, sender: int, message: jeton.Message) -> None:
        if self.leader != sender:
            self.leader, self.votes = sender, set()
            self.name_leader(sender)
        self.on_init()
        if message.index >= len(self.entries) or self.entries[message.index][0] != message.before:
            self.send(sender, "REFUSED", term=self.term, index=message.index)
            return
        end = message.index + len(message.new)
        if self.entries[message.index + 1 : end + 1] != message.new:
            self.entries[message.index + 1 :] = message.new
        self.apply_up_to(min(message.commit, end))
        self.send(sender, "STORED", term=self.term, index=end)

    def note_match(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "REFUSED":
            if message.index == self.previous[sender]:
                self.previous[sender] -= 1
                self.send_entries(sender)
            return
        self.previous[sender] = self.matched[sender] = max(self.matched[sender], message.index)
        held = sorted([*self.matched.values(), len(self.entries) - 1])[(len(self.processes) - 1) // 2]
        if self.entries[held][0] == self.term:
            self.apply_up_to(held)

    def apply_up_to(self, index: int) -> None:
        while self.commit < index:
            self.commit += 1
            self.deliver(self.entries[self.commit][1])
