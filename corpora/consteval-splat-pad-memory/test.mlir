// RUN: prlimit --data=1073741824 -- iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// END.

func.func @main() -> tensor<15000x30000xf32> {
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<15000x29999xf32>
  %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %0 = stablehlo.pad %cst, %cst_0, low = [0, 0], high = [0, 1], interior = [0, 0] : (tensor<15000x29999xf32>, tensor<f32>) -> tensor<15000x30000xf32>
  return %0 : tensor<15000x30000xf32>
}
