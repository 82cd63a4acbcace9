func.func @main(%arg0: tensor<0xf32>) -> tensor<f32> {
  %0 = stablehlo.dot %arg0, %arg0 : (tensor<0xf32>, tensor<0xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}
