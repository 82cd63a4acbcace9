// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx -o '%t'
// RUN: iree-run-module --module='%t' --device=local-task --function=main '--input=@%S/inputs/0.npy' '--input=@%S/inputs/1.npy' '--expected_output=f32=@%S/expected/0.bin' --expected_f32_threshold=0.00026
// END.

func.func @main(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.remainder %arg0, %arg1 : tensor<f32>
  return %0 : tensor<f32>
}
