#!/bin/sh
# [vmvx] Wrong result from stablehlo.convert
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-backends=vmvx -o "$out"/out.vmfb || exit
iree-run-module --module="$out"/out.vmfb --device=local-sync --function=main --input=@inputs/0.npy --expected_output=i32=@expected/0.bin || exit
