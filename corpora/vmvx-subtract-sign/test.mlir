// RUN: iree-compile '%s' --iree-hal-target-backends=vmvx -o '%t'
// RUN: iree-run-module --module='%t' --device=local-sync --function=main '--input=@%S/inputs/0.npy' '--expected_output=f32=@%S/expected/0.bin' --expected_f32_threshold=0.002
// END.

func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = arith.addf %arg0, %arg0 : tensor<f32>
  %1 = arith.subf %arg0, %0 : tensor<f32>
  return %1 : tensor<f32>
}
