"""Builds MLIR at run time and compiles it through IREE's Python API. Crashes IREE 3.14."""

import iree.compiler as ireec


def layer(index: int, rank: int) -> str:
    return f"""
  %d{index} = stablehlo.slice %w [0:8, 0:{rank}] : (tensor<8x8xf32>) -> tensor<8x{rank}xf32>
  %u{index} = stablehlo.slice %w [0:{rank}, 0:8] : (tensor<8x8xf32>) -> tensor<{rank}x8xf32>
  %p{index} = stablehlo.dot %x{index}, %d{index} : (tensor<4x8xf32>, tensor<8x{rank}xf32>) -> tensor<4x{rank}xf32>
  %q{index} = stablehlo.dot %p{index}, %u{index} : (tensor<4x{rank}xf32>, tensor<{rank}x8xf32>) -> tensor<4x8xf32>
  %x{index + 1} = stablehlo.add %x{index}, %q{index} : tensor<4x8xf32>"""


ranks = [4, 2, 0, 2]
body = "".join(layer(i, rank) for i, rank in enumerate(ranks))
source = f"""func.func @main(%x0: tensor<4x8xf32>, %w: tensor<8x8xf32>) -> tensor<4x8xf32> {{{body}
  return %x{len(ranks)} : tensor<4x8xf32>
}}"""
ireec.compile_str(
    source, target_backends=["llvm-cpu"], extra_args=["--iree-llvmcpu-target-cpu=generic"]
)
