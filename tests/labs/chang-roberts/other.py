"""With no kit, and one kind of message. The winner stops taking part at once."""

import json
import sys

for line in sys.stdin:
    asked = json.loads(line)
    me, event, active = asked["id"], asked["event"], bool(asked["state"])
    heard, say, output = event.get("body", {}), None, {}
    if event["type"] == "elect":
        active, say = True, None if active else {"best": me}
    elif heard.get("best") == me:
        active, say, output = False, {"won": me}, {"leader": me}
    elif "best" in heard and (heard["best"] > me or not active):
        active, say = True, {"best": max(me, heard["best"])}
    elif heard.get("won", me) != me:
        active, say, output = False, heard, {"leader": heard["won"]}
    send = [{"to": asked["next"], "kind": "ring", "body": say}] if say else []
    print(json.dumps({"state": active, "send": send, "output": output}), flush=True)
