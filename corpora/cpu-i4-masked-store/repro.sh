#!/bin/sh
# [llvm-cpu] Error: failed to legalize operation 'vector.maskedstore' that was explicitly marked illegal
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o "$out"/out.vmfb || exit
