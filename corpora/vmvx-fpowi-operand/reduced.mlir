func.func @main(%arg0: tensor<f32>, %arg1: tensor<i32>) -> tensor<f32> {
  %0 = math.fpowi %arg0, %arg1 : tensor<f32>, tensor<i32>
  return %0 : tensor<f32>
}
