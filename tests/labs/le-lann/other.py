"""With no kit. The holder first sends the token to itself, and the token counts its hops for ever."""

import json
import sys

for line in sys.stdin:
    asked = json.loads(line)
    event, state = asked["event"], asked["state"] or {"hungry": False, "hops": 0}
    reply, to = {"state": state}, None
    if event["type"] == "init" and asked["id"] == asked["options"]["holder"]:
        to = asked["id"]
    elif event["type"] == "request":
        state["hungry"] = True
    elif event["type"] == "message":
        state["hops"] = event["body"]["hops"]
        if state["hungry"]:
            state["hungry"], reply["output"] = False, {"enter": True}
        else:
            to = asked["next"]
    elif event["type"] == "release":
        to = asked["next"]
    if to is not None:
        reply["send"] = [{"to": to, "kind": "jeton", "body": {"hops": state["hops"] + 1}}]
    print(json.dumps(reply), flush=True)
