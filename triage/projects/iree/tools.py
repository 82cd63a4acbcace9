"""The names of IREE's tools, and of the flags that other layers give them."""

import re

from triage.core.case import Command

COMPILER = "iree-compile"
OLD_COMPILERS = ("ireec", "iree-translate")
OPTIMIZER = "iree-opt"
RUNTIME = "iree-run-module"
RUN_MLIR = "iree-run-mlir"
BENCHMARKER = "iree-benchmark-module"
CHECKER = "iree-check-module"
MODULE_RUNNERS = (RUNTIME, BENCHMARKER, CHECKER)

COMPILE_FROM = "--compile-from"
COMPILE_TO = "--compile-to"
COMPILE_MODE = "--compile-mode"
PHASE_FLAGS = (COMPILE_TO, COMPILE_FROM, COMPILE_MODE)
INPUT_TYPE = "--iree-input-type"
OPT_LEVEL = "--iree-opt-level"
TARGET_BACKENDS = "--iree-hal-target-backends"
DUMP_PHASES = "--dump-compilation-phases-to"
DUMP_LLVM_IR = "--iree-hal-dump-executable-intermediates-to"
UNPACKED_DISPATCHES = "--iree-llvmcpu-link-embedded=false"
TRACE_DISPATCHES = "--iree-flow-trace-dispatch-tensors"
CPU = "--iree-llvmcpu-target-cpu"
CPU_FEATURES = "--iree-llvmcpu-target-cpu-features"

ADDED_BY_THE_PYTHON_API = (
    "--iree-input-type=auto",
    "--iree-vm-bytecode-module-output-format=flatbuffer-binary",
    "--mlir-print-debuginfo",
    "--mlir-print-op-on-diagnostic=false",
)

SIMPLEST_PROGRAM = """func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %a, %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}"""
"""It makes one dispatch, and so goes through every phase."""


def makes_module(command: Command) -> bool:
    """Whether the command's output can be run."""
    return command.tool in (COMPILER, *OLD_COMPILERS) and not command.has(COMPILE_TO)


def dispatch_in(text: str) -> str | None:
    """The first name of a dispatch in a log or a stack."""
    match = re.search(r"[\w$]{1,200}_dispatch_\d+[\w$]*", text)
    return match[0] if match else None
