#!/bin/sh
# Error: 'complex.constant' op requires attribute's element types ('f64', 'f64') to match the element type of the op's return type ('f32')
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o "$out"/out.vmfb || exit
