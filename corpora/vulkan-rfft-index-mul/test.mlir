// RUN: iree-compile '%s' --iree-hal-target-device=vulkan -o '%t'
// END.

func.func @main(%arg0: tensor<1x1x2xf32>) -> tensor<1x1x2xf32> {
  %output_real, %output_imag = tosa.rfft2d %arg0  : (tensor<1x1x2xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>)
  return %output_real : tensor<1x1x2xf32>
}
