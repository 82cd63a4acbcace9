func.func @main(%a: tensor<f32>) -> tensor<f32> {
  %1 = stablehlo.constant dense<1.0> : tensor<f32>
  %0 = stablehlo.remainder %a, %1 : tensor<f32>
  return %0 : tensor<f32>
}
