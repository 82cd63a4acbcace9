#!/bin/sh
# [llvm-cpu] Wrong result from stablehlo.reduce_window
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o "$out"/out.vmfb || exit
iree-run-module --module="$out"/out.vmfb --device=local-task --function=main --input=@inputs/0.npy --input=@inputs/1.npy --expected_output=1x4xf32=@expected/0.bin --expected_f32_threshold=0.035 || exit
