// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// END.

func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = math.erfc %arg0 : tensor<f32>
  return %0 : tensor<f32>
}
