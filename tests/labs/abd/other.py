"""With no kit. It asks itself by message, numbers its operations, and keeps the copies that it is sent in a list."""

import json
import sys

for line in sys.stdin:
    asked = json.loads(line)
    event, me, everyone = asked["event"], asked["id"], asked["processes"]
    state = asked["state"] or {"copy": [0, 0, None], "op": 0, "awaits": None, "got": [], "mine": None}
    reply, kind, body = {"state": state}, event.get("kind"), event.get("body")
    if event["type"] in ("read", "write"):
        state.update(op=state["op"] + 1, awaits="here", mine=[event["value"]] if "value" in event else None)
        reply["send"] = [{"to": to, "kind": "get", "body": {"op": state["op"]}} for to in everyone]
    elif kind == "get":
        reply["send"] = [{"to": event["from"], "kind": "here", "body": {"op": body["op"], "copy": state["copy"]}}]
    elif kind == "set":
        state["copy"] = max(state["copy"], body["copy"], key=lambda copy: copy[:2])
        reply["send"] = [{"to": event["from"], "kind": "done", "body": body}]
    elif kind and kind == state["awaits"] and body["op"] == state["op"]:
        state["got"].append(body["copy"])
        if 2 * len(state["got"]) > len(everyone):
            best = max(state["got"], key=lambda copy: copy[:2])
            if kind == "here":
                copy = [best[0] + 1, me, *state["mine"]] if state["mine"] else best
                reply["send"] = [{"to": to, "kind": "set", "body": {"op": body["op"], "copy": copy}} for to in everyone]
            else:
                reply["output"] = {"return": best[2]}
            state.update(got=[], mine=None, awaits="done" if kind == "here" else None)
    print(json.dumps(reply), flush=True)
