// RUN: iree-compile '%s' --iree-hal-target-device=vulkan -o '%t'
// RUN: iree-run-module --module='%t' --device=vulkan --function=main '--input=@%S/inputs/0.npy'
// END.

func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.addf %arg0, %arg0 : tensor<?xf32>
  return %0 : tensor<?xf32>
}
