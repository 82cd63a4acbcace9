#!/bin/sh
# JSONDecodeError: Expecting property name enclosed in double quotes: line 2 column 1 (char 2)
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
cp -RL . "$out" || exit
(cd "$out" && python3 reduced.py) || exit
