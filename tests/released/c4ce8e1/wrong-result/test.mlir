// RUN: iree-compile '%s' --iree-hal-target-backends=vmvx -o '%t'
// RUN: iree-run-module --module='%t' --device=local-sync --function=main '--input=@%S/inputs/0.npy' '--expected_output=i32=@%S/expected/0.bin'
// END.

func.func @main(%arg0: tensor<f32>) -> tensor<i32> {
  %0 = stablehlo.convert %arg0 : (tensor<f32>) -> tensor<i32>
  return %0 : tensor<i32>
}
