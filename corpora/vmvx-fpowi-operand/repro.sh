#!/bin/sh
# [vmvx] Error: 'vm.fpowi.f32' op operand #1 must be 64-bit signless integer, but got 'i32'
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx -o "$out"/out.vmfb || exit
