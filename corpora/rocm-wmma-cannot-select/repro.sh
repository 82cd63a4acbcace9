#!/bin/sh
# [hip] Crash: LLVM ERROR: Cannot select: intrinsic %llvm.amdgcn.wmma.f16.16x16x16.f16
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-backends=rocm --iree-rocm-target-chip=gfx1100 -o "$out"/out.vmfb || exit
