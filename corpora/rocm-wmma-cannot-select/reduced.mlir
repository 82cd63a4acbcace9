func.func @main(%arg0: tensor<16x16xf16>, %arg1: tensor<16x16xf16>) -> tensor<16x16xf16> {
  %0 = linalg.matmul ins(%arg0, %arg0 : tensor<16x16xf16>, tensor<16x16xf16>) outs(%arg1 : tensor<16x16xf16>) -> tensor<16x16xf16>
  return %0 : tensor<16x16xf16>
}
