"""Chang-Roberts in protocol 1, with no kit."""

import json
import sys

if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        assert request["protocol"] == 1
        me, event, takes_part = request["id"], request["event"], bool(request["state"])
        named = event["body"]["id"] if event["type"] == "message" else me
        reply, kind = {}, None
        if event.get("kind") == "ELECTED":
            reply, takes_part = {"output": {"leader": named}, "store": named, "note": "It is over."}, False
            kind = "ELECTED" if named != me else None
        elif event["type"] == "message" and named == me:
            kind = "ELECTED"
        elif named > me or (event["type"] in ("elect", "message") and not takes_part):
            kind, named, takes_part = "ELECTION", max(named, me), True
        if kind:
            reply["send"] = [{"to": request["next"], "kind": kind, "body": {"id": named}}]
            reply["timers"] = {"patience": 100 if takes_part else None}
        elif not takes_part:
            reply["timers"] = {"patience": None}
        print(json.dumps({"state": takes_part, **reply}), flush=True)
