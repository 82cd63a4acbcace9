// RUN: iree-compile '%s' --iree-hal-target-device=vulkan -o '%t'
// END.

func.func @main(%arg0: tensor<ui8>, %arg1: tensor<ui8>) -> tensor<i1> {
  %0 = stablehlo.compare LT, %arg0, %arg1 : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
  return %0 : tensor<i1>
}
