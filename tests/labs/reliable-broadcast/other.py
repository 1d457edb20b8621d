"""With no kit. It sends to itself too, names a broadcast by a text, and never forgets who has it."""

import json
import sys

for line in sys.stdin:
    asked = json.loads(line)
    event, me, everyone = asked["event"], asked["id"], asked["processes"]
    state = asked["state"] or {"made": 0, "has": {}}
    reply = {"state": state}
    if event["type"] in ("broadcast", "message"):
        if event["type"] == "broadcast":
            state["made"] += 1
            body, carrier = {"name": f"{me}/{state['made']}", "value": event["value"]}, me
        else:
            body, carrier = event["body"], event["from"]
        before = state["has"].get(body["name"], [])
        after = state["has"][body["name"]] = sorted({*before, me, carrier})
        if not before:
            reply["send"] = [{"to": to, "kind": "news", "body": body} for to in everyone]
        needed = len(everyone) // 2 + 1 if asked["options"]["method"] == "uniform" else 1
        if len(before) < needed <= len(after):
            reply["output"] = {"deliver": [body["value"]]}
    print(json.dumps(reply), flush=True)
