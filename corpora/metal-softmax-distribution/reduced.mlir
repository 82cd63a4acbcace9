func.func @main(%arg0: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %0 = linalg.softmax dimension(0) ins(%arg0 : tensor<1x2xf32>) outs(%arg0 : tensor<1x2xf32>) -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}
