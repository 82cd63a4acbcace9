// RUN: %run-pass %s 'tanh' | %filecheck %s

// CHECK: %0 = math.tanh
// CHECK-NEXT: return %0

func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.tanh %a : tensor<4xf32>
  %1 = arith.addf %a, %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}
