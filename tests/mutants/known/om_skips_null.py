from collections import Counter

import jeton


class Solution(jeton.Node):
    def __init__(self):
        self.got = {}

    def paths(self, k):
        ps = [(self.options["commander"],)]
        for _ in range(k - 1):
            ps = [p + (x,) for p in ps for x in self.others if x not in p]
        return ps

    def val(self, p):
        d = self.options["default"]
        v = self.got.get(p, d)
        if len(p) > self.options["m"]:
            return v
        vs = [v] + [self.val(p + (x,)) for x in self.others if x not in p]
        vs = [x for x in vs if x is not None] or [None]
        b, c = Counter(vs).most_common(1)[0]
        return b if 2 * c > len(vs) else d

    def on_round(self, r):
        c, m = self.options["commander"], self.options["m"]
        if self.id == c:
            if r == 1:
                self.send_each(self.others, "O", value=self.input, path=(c,))
        elif 2 <= r <= m + 1:
            for p in self.paths(r - 1):
                self.send_each(
                    [x for x in self.others if x not in p],
                    "O",
                    value=self.got.get(p, self.options["default"]),
                    path=p + (self.id,),
                )
        elif r == m + 2:
            self.decide(self.val((c,)))

    def on_message(self, sender, m):
        self.got[m.path] = m.value
