// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// END.

func.func @main(%arg0: tensor<?xf32>) -> tensor<?xi4> {
  %0 = stablehlo.convert %arg0 : (tensor<?xf32>) -> tensor<?xi4>
  return %0 : tensor<?xi4>
}
