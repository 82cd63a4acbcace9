// RUN: iree-compile '%s' --iree-hal-target-device=vulkan -o '%t'
// END.

func.func @main(%arg0: tensor<1xui16>) -> tensor<1xui16> {
  %0 = stablehlo.reverse %arg0, dims = [0] : tensor<1xui16>
  return %0 : tensor<1xui16>
}
