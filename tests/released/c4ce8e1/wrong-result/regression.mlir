// RUN: iree-compile --iree-hal-target-backends=vmvx %s | \
// RUN:   iree-check-module --module=- --device=local-sync

func.func @convert_i32() {
  %0 = util.unfoldable_constant dense<3.71828175> : tensor<f32>
  %1 = stablehlo.convert %0 : (tensor<f32>) -> tensor<i32>
  check.expect_eq_const(%1, dense<3> : tensor<i32>) : tensor<i32>
  return
}
