"""With no kit. It keeps who proposed what, sends to itself too, and counts the rounds down."""

import json
import sys

for line in sys.stdin:
    asked = json.loads(line)
    event = asked["event"]
    state = asked["state"] or {"left": asked["options"]["f"] + 1, "table": {str(asked["id"]): asked["input"]}}
    reply = {"state": state}
    if event["type"] == "message":
        state["table"].update(event["body"])
    elif event["type"] == "round" and state["left"]:
        state["left"] -= 1
        reply["send"] = [{"to": to, "kind": "table", "body": state["table"]} for to in asked["processes"]]
    elif event["type"] == "round":
        reply["output"] = {"decide": sorted(state["table"].values())[0]}
    print(json.dumps(reply), flush=True)
