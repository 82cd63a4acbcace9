func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = arith.addf %arg0, %arg0 : tensor<f32>
  %1 = arith.subf %arg0, %0 : tensor<f32>
  return %1 : tensor<f32>
}
