#!/bin/sh
# [cuda] Error: 'func.func' op uses 229376 bytes of shared memory; exceeded the limit of 166912 bytes
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=cuda --iree-cuda-target=sm_80 -o "$out"/out.vmfb || exit
