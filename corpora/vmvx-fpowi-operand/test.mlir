// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx -o '%t'
// END.

func.func @main(%arg0: tensor<f32>, %arg1: tensor<i32>) -> tensor<f32> {
  %0 = math.fpowi %arg0, %arg1 : tensor<f32>, tensor<i32>
  return %0 : tensor<f32>
}
