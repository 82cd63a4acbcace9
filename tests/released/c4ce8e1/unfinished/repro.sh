#!/bin/sh
# [llvm-cpu] Error: failed to legalize operation 'math.erfc' that was explicitly marked illegal
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic -o "$out"/out.vmfb || exit
