from __future__ import annotations

import jeton

TELL = jeton.Rule("At the start", "the first process sends its order to the others.")
FOLLOW = jeton.Rule("On VALUE", "decide it.")


@jeton.about("Obey", summary="Each lieutenant takes the order on trust.", cost="n-1")
class Algorithm(jeton.Node):
    def on_init(self) -> None:
        if self.id == self.processes[0]:
            self.send_each(self.others, "VALUE", value=self.input)
            self.decide(self.input)
            self.because(TELL, f"tells everyone {self.input}")

    def on_message(self, sender: int, message: jeton.Message) -> None:
        self.decide(message.value)
        self.because(FOLLOW, f"decides {message.value}")
