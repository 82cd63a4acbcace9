func.func @main(%arg0: tensor<2x2xf8E4M3FN>, %arg1: tensor<2x16xf8E4M3FN>, %arg2: tensor<2x16xf32>) -> tensor<2x16xf32> {
  %0 = linalg.matmul ins(%arg0, %arg1 : tensor<2x2xf8E4M3FN>, tensor<2x16xf8E4M3FN>) outs(%arg2 : tensor<2x16xf32>) -> tensor<2x16xf32>
  return %0 : tensor<2x16xf32>
}
