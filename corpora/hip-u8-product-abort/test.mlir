// RUN: iree-compile '%s' --iree-hal-target-device=hip --iree-rocm-target=gfx942 -o '%t'
// END.

func.func @main(%arg0: tensor<64xui8>, %arg1: tensor<ui8>) -> tensor<ui8> {
  %0 = stablehlo.reduce(%arg0 init: %arg1) applies stablehlo.multiply across dimensions = [0] : (tensor<64xui8>, tensor<ui8>) -> tensor<ui8>
  return %0 : tensor<ui8>
}
