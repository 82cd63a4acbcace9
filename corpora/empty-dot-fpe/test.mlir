// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// END.

func.func @main(%arg0: tensor<0xf32>) -> tensor<f32> {
  %0 = stablehlo.dot %arg0, %arg0 : (tensor<0xf32>, tensor<0xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}
