// RUN: %run-pass %s 'tanh' | %filecheck %s

// CHECK-NOT: util.global
// CHECK: func.func private @used
// CHECK: func.func @main
// CHECK-NOT: @other

util.global private @only_for_other = dense<1.0> : tensor<4xf32>
func.func private @used(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.tanh %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = call @used(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @other() -> tensor<4xf32> {
  %0 = util.global.load @only_for_other : tensor<4xf32>
  return %0 : tensor<4xf32>
}
