#!/bin/sh
# [llvm-cpu] Wrong result from onnx.GridSample
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o "$out"/out.vmfb || exit
iree-run-module --module="$out"/out.vmfb --device=local-task --function=main --input=@inputs/0.npy --expected_output=1x1x1x1xf32=@expected/0.bin --expected_f32_threshold=9.5e-09 || exit
