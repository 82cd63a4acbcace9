func.func @main(%arg0: tensor<f32>) -> tensor<i32> {
  %0 = stablehlo.convert %arg0 : (tensor<f32>) -> tensor<i32>
  return %0 : tensor<i32>
}
