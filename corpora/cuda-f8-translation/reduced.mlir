func.func @main(%arg0: tensor<f8E5M2>) -> tensor<f8E5M2> {
  %0 = stablehlo.exponential_minus_one %arg0 : tensor<f8E5M2>
  return %0 : tensor<f8E5M2>
}
