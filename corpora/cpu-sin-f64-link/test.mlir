// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-input-demote-f64-to-f32=false -o '%t'
// END.

func.func @main(%arg0: tensor<f64>) -> tensor<f64> {
  %0 = math.sin %arg0 : tensor<f64>
  return %0 : tensor<f64>
}
