#!/bin/sh
# [vulkan] Error: bitwidth emulation is not implemented yet on unsigned op, from stablehlo.compare (iree-convert-to-spirv)
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=vulkan -o "$out"/out.vmfb || exit
