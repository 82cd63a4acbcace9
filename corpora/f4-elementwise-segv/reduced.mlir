func.func @main(%arg0: tensor<f4E2M1FN>) -> tensor<f4E2M1FN> {
  %0 = stablehlo.exponential_minus_one %arg0 : tensor<f4E2M1FN>
  return %0 : tensor<f4E2M1FN>
}
