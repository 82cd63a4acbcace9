"""Small programs that fail for real on IREE 3.14.0, for the tests of the verbs."""

import re
from pathlib import Path

CPU = ["--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=generic"]
VMVX = ["--iree-hal-target-backends=vmvx"]
VULKAN = ["--iree-hal-target-device=vulkan"]
TASKS = Path(__file__).parent.parent / "benchmarks/tasks"
REPORTS = Path(__file__).parent / "reports"
THREADS = Path(__file__).parent / "threads"

GOOD = """func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %a : tensor<4xf32>
  %1 = arith.addf %0, %a : tensor<4xf32>
  return %1 : tensor<4xf32>
}
"""

# SIGSEGV in dispatch creation, from line 4.
CRASH = """!image = tensor<1x4x2xcomplex<f32>>
func.func @model(%a: !image, %k: tensor<3x2x2xcomplex<f32>>) -> !image {
  %0 = stablehlo.add %a, %a : !image
  %1 = stablehlo.convolution(%0, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], \
window = {pad = [[1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} \
: (!image, tensor<3x2x2xcomplex<f32>>) -> !image
  %2 = stablehlo.multiply %1, %a : !image
  %3 = stablehlo.negate %2 : !image
  return %3 : !image
}
"""

# An error on vulkan alone, at line 3.
UNSIGNED = """func.func @main(%a: tensor<ui8>, %b: tensor<ui8>) -> tensor<i1> {
  %0 = stablehlo.add %a, %b : tensor<ui8>
  %1 = stablehlo.compare LT, %0, %b : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
  return %1 : tensor<i1>
}
"""

# vmvx rounds at line 4, where the others truncate.
WRONG = """func.func @main(%a: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = stablehlo.exponential %a : tensor<4x8xf32>
  %1 = stablehlo.add %0, %a : tensor<4x8xf32>
  %2 = stablehlo.convert %1 : (tensor<4x8xf32>) -> tensor<4x8xi32>
  %3 = stablehlo.convert %2 : (tensor<4x8xi32>) -> tensor<4x8xf32>
  %4 = stablehlo.multiply %3, %0 : tensor<4x8xf32>
  return %4 : tensor<4x8xf32>
}
"""

# vmvx gives 7 mod 4 as -1, and llvm-cpu as 3.
REMAINDER = """func.func @main(%a: tensor<4xf32>, %m: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.remf %a, %m : tensor<4xf32>
  return %0 : tensor<4xf32>
}
"""

# The check in @wraps fails on vmvx, at line 12.
CHECKS = """func.func @doubles() {
  %x = util.unfoldable_constant dense<[1, 2, 3]> : tensor<3xi32>
  %r = arith.addi %x, %x : tensor<3xi32>
  check.expect_eq_const(%r, dense<[2, 4, 6]> : tensor<3xi32>) : tensor<3xi32>
  check.expect_all_true(%r) : tensor<3xi32>
  return
}
func.func @wraps() {
  %x = util.unfoldable_constant dense<[7.0, 9.5]> : tensor<2xf32>
  %m = util.unfoldable_constant dense<[4.0, 5.0]> : tensor<2xf32>
  %r = arith.remf %x, %m : tensor<2xf32>
  check.expect_almost_eq_const(%r, dense<[3.0, 4.5]> : tensor<2xf32>) : tensor<2xf32>
  return
}"""

HANG = (TASKS / "onnx_pde_wrap_hang/best.mlir").read_text()


def compiling(folder, text, flags=CPU, tool="iree-compile"):
    """The arguments for a verb, with the program saved in `folder`."""
    (folder / "model.mlir").write_text(text)
    return ["--", tool, "model.mlir", *flags]


def command(folder, text, flags=CPU, tool="iree-compile"):
    """The words of a command for the Python API, with the program saved in `folder`."""
    (folder / "model.mlir").write_text(text)
    return [tool, str(folder / "model.mlir"), *flags]


def elementwise(body, given="f32", result="f32", shape="8x"):
    """A function of one tensor. `body` makes %r of %a, with T and R for their types."""
    types = {"T": f"tensor<{shape}{given}>", "R": f"tensor<{shape}{result}>"}
    text = f"func.func @main(%a: T) -> R {{\n{body}\nreturn %r : R\n}}\n"
    return re.sub(r"\b[TR]\b", lambda name: types[name[0]], text)
