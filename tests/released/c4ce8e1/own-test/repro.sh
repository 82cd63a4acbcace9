#!/bin/sh
# A reduced test case
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
! ./files/keep.sh reduced.mlir || exit
