// RUN: %run-pass %s 'exp.*log' | %filecheck %s

// CHECK: %0 = math.exp
// CHECK-NEXT: math.log %0

func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %a : tensor<4xf32>
  %1 = math.sin %0 : tensor<4xf32>
  %2 = math.tanh %1 {suspect} : tensor<4xf32>
  %3 = math.cos %2 : tensor<4xf32>
  %4 = math.log %3 : tensor<4xf32>
  return %4 : tensor<4xf32>
}
