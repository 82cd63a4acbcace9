#!/bin/sh
# Crash (SIGSEGV) in fillStructuredOpRegion, from stablehlo.convolution (iree-dispatch-creation-tensor-pad-to-tensor-insert-slice)
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-backends=llvm-cpu -o "$out"/out.vmfb || exit
