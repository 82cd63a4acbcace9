func.func @main(%arg0: tensor<32x1536xf32>, %arg1: tensor<2048x32xf32>, %arg2: tensor<2048x1536xf32>) -> tensor<2048x1536xf32> {
  %0 = linalg.matmul ins(%arg1, %arg0 : tensor<2048x32xf32>, tensor<32x1536xf32>) outs(%arg2 : tensor<2048x1536xf32>) -> tensor<2048x1536xf32>
  return %0 : tensor<2048x1536xf32>
}
