// RUN: iree-compile '%s' --iree-hal-target-backends=llvm-cpu -o '%t'
// END.

util.global private @table = #flow.parameter.named<"weights"::"pos_embed"> : tensor<2x2xf32>
func.func @main() -> tensor<2xf32> {
  %table = util.global.load @table : tensor<2x2xf32>
  %extracted_slice = tensor.extract_slice %table[1, 0] [1, 2] [1, 1] : tensor<2x2xf32> to tensor<2xf32>
  return %extracted_slice : tensor<2xf32>
}
