#!/bin/sh
# Error: 'tensor.dim' op unexpected during shape cleanup; dynamic dimensions must have been resolved prior to leaving the flow dialect
# Exits non-zero while the bug is there. It runs the tools that are on PATH.
cd "$(dirname "$0")" || exit
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
iree-compile reduced.mlir --iree-hal-target-device=cuda -o "$out"/out.vmfb || exit
