#!/bin/sh
# [vulkan] Run-time error: INVALID_ARGUMENT; Vulkan dispatch binding 0 resolved to an empty buffer range; while invoking native function hal.fence.await; while calling variadic import
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=vulkan -o "$out"/out.vmfb || exit
iree-run-module --module="$out"/out.vmfb --device=vulkan --function=main --input=@inputs/0.npy || exit
