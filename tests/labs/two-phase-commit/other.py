"""With no kit. It aborts on the first no, asks by repeating its vote, and has one timer that it never cancels."""

import json
import sys

for line in sys.stdin:
    asked = json.loads(line)
    event, log, boss = asked["event"], asked["stored"], asked["options"]["coordinator"]
    kind = event.get("kind", event["type"])
    others = [one for one in asked["processes"] if one != asked["id"]]
    yes = asked["state"] or []
    sends, timers, outcome = [], {}, None
    if asked["id"] == boss:
        if kind == "start" and not log:
            sends, timers = [(one, "ready?") for one in others], {"t": 10}
        elif kind == "yes" and not log:
            yes = sorted({*yes, event["from"]})
            if len(yes) == len(others):
                outcome = "commit" if asked["input"] == "yes" else "abort"
        elif kind == "yes":
            sends = [(event["from"], log)]
        elif kind == "recover" or (kind in ("no", "timeout") and not log):
            outcome = log or "abort"
        sends += [(one, outcome) for one in others if outcome]
    elif kind == "init":
        timers = {"t": 30}
    elif kind in ("commit", "abort"):
        outcome = kind
    elif kind == "ready?" and not log and asked["input"] == "yes":
        log, sends, timers = "yes", [(boss, "yes")], {"t": 20}
    elif log == "yes":
        sends = [(boss, "yes")]
    elif log != "commit":
        outcome, sends = "abort", [(boss, "no")] if kind == "ready?" else []
    reply = {"state": yes, "store": outcome or log, "timers": timers}
    reply["send"] = [{"to": to, "kind": word, "body": {}} for to, word in sends]
    if outcome:
        reply["output"] = {"decide": outcome}
    print(json.dumps(reply), flush=True)
