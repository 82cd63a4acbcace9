func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %0 = stablehlo.remainder %arg0, %cst : tensor<f32>
  return %0 : tensor<f32>
}
