#!/bin/sh
# [llvm-cpu] Run-time crash (SIGSEGV) in main_dispatch_0_elementwise_broadcast_4x32_i32xf32
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-backends=llvm-cpu -o "$out"/out.vmfb || exit
iree-run-module --module="$out"/out.vmfb --device=local-task --function=main --input=@inputs/0.npy --input=@inputs/1.npy || exit
