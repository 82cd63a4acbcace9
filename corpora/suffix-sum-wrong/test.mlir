// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// RUN: iree-run-module --module='%t' --device=local-task --function=main '--input=@%S/inputs/0.npy' '--input=@%S/inputs/1.npy' '--expected_output=1x4xf32=@%S/expected/0.bin' --expected_f32_threshold=0.035
// END.

func.func @main(%arg0: tensor<1x4xf32>, %arg1: tensor<f32>) -> tensor<1x4xf32> {
  %0 = "stablehlo.reduce_window"(%arg0, %arg1) <{padding = dense<[[0, 0], [0, 3]]> : tensor<2x2xi64>, window_dimensions = array<i64: 1, 4>}> ({
  ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
    %1 = stablehlo.add %arg2, %arg3 : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }) : (tensor<1x4xf32>, tensor<f32>) -> tensor<1x4xf32>
  return %0 : tensor<1x4xf32>
}
