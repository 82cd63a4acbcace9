name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # .ci/run names Debian's packages.
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v5
      # The tests under Wine fetch Windows' Python with it.
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  # Most tests build ELF files or need a POSIX shell, so these hosts run the product itself.
  hosts:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install -e '.[test]'
      - name: Reduce the README's model, and replay the case
        run: |
          iree-triage reduce -- iree-compile corpora/models/decoder.mlir --iree-hal-target-device=vulkan -o model.vmfb
          iree-triage repro decoder-reduced
      - name: Reproduce a crash and a wrong result
        run: |
          iree-triage repro corpora/complex-conv-padding-segv
          iree-triage repro corpora/suffix-sum-wrong
      - if: runner.os == 'macOS'
        run: pytest tests/host/test_posix.py
