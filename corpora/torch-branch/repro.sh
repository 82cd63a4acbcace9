#!/bin/sh
# Error: failed to legalize operation 'cf.cond_br'
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx -o "$out"/out.vmfb || exit
