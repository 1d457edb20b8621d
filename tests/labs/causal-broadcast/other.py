"""With no kit and no vector: a message names all that its sender had delivered."""

import json
import sys

for line in sys.stdin:
    asked = json.loads(line)
    event, me = asked["event"], asked["id"]
    state = asked["state"] or {"made": 0, "done": [], "waiting": []}
    reply, values = {"state": state}, []
    if event["type"] == "broadcast":
        state["made"] += 1
        body = {"name": f"{me}/{state['made']}", "after": state["done"], "value": event["value"]}
        reply["send"] = [{"to": to, "kind": "news", "body": body} for to in asked["processes"] if to != me]
        state["waiting"].append(body)
    elif event["type"] == "message":
        state["waiting"].append(event["body"])
    for body in sorted(state["waiting"], key=lambda body: len(body["after"])):
        if set(body["after"]) <= set(state["done"]):
            state["waiting"].remove(body)
            state["done"] = sorted([*state["done"], body["name"]])
            values.append(body["value"])
    if values:
        reply["output"] = {"deliver": values}
    print(json.dumps(reply), flush=True)
