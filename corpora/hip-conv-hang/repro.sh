#!/bin/sh
# [hip] Hang in OptimizeIntArithmeticPass
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
timeout 10 iree-compile reduced.mlir --iree-hal-target-device=hip --iree-hip-target=gfx942 -o "$out"/out.vmfb || exit
