import jeton

ASK = jeton.Rule("To enter", "use the token if it is here. If not, send a numbered REQUEST to all.")
HEAR = jeton.Rule("On REQUEST", "note its number.")
PASS = jeton.Rule("With an idle token", "queue each request not yet served, and send TOKEN to the head.")
ENTER = jeton.Rule("On TOKEN", "enter.")


@jeton.about("Suzuki-Kasami", cost="n")
class SuzukiKasami(jeton.Node):
    def __init__(self) -> None:
        self.token = False
        self.busy = False  # waiting or inside
        self.asked = dict.fromkeys(self.processes, 0)
        self.served = dict.fromkeys(self.processes, 0)  # travels with the token
        self.queue: list[int] = []  # so does this

    def on_init(self) -> None:
        self.token = self.id == self.processes[0]

    def on_request(self) -> None:
        self.busy = True
        if self.token:
            self.enter()
            self.because(ASK, "has the token, and enters")
        else:
            self.asked[self.id] += 1
            self.send_each(self.others, "REQUEST", number=self.asked[self.id])
            self.because(ASK, "asks everyone")

    def on_release(self) -> None:
        self.busy = False
        self.served[self.id] = self.asked[self.id]
        self.pass_token()

    def on_message(self, sender: int, message: jeton.Message) -> None:
        if message.kind == "TOKEN":
            self.token, self.served, self.queue = True, message.served, message.queue
            self.enter()
            self.because(ENTER, "enters")
        else:
            self.asked[sender] = max(self.asked[sender], message.number)
            self.because(HEAR, f"notes p{sender}'s request")
            if self.token and not self.busy:
                self.pass_token()

    def pass_token(self) -> None:
        self.queue += [p for p in self.others if self.asked[p] > self.served[p] and p not in self.queue]
        if self.queue:
            head = self.queue[0]
            self.send(head, "TOKEN", served=self.served, queue=self.queue[1:])
            self.token, self.queue = False, []
            self.because(PASS, f"passes the token to p{head}")

    def on_show(self) -> None:
        self.show(token=self.token, queue=self.queue, awaits={"TOKEN": self.busy and not self.token})
