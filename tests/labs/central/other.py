"""With no kit, one kind of message, and numbered tickets."""

import json
import sys

for line in sys.stdin:
    asked = json.loads(line)
    event, boss = asked["event"], asked["options"]["coordinator"]
    state = asked["state"] or {"line": [], "served": 0}
    reply = {"state": state}
    word = event.get("body", {}).get("word")
    if event["type"] in ("request", "release"):
        reply["send"] = [{"to": boss, "kind": "say", "body": {"word": event["type"]}}]
    elif word == "go":
        reply["output"] = {"enter": True}
    elif word:
        state["line"] = state["line"] + [event["from"]] if word == "request" else state["line"][1:]
        if state["line"] and (word == "release" or len(state["line"]) == 1):
            state["served"] += 1
            reply["send"] = [{"to": state["line"][0], "kind": "say", "body": {"word": "go", "ticket": state["served"]}}]
    print(json.dumps(reply), flush=True)
