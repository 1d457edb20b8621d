#!/bin/sh
# Enters as soon as it is asked to, with no kit.
while read -r request; do
    case $request in
    *'"type":"request"'*) echo '{"state": 0, "output": {"enter": true}}' ;;
    *) echo '{"state": 0}' ;;
    esac
done
