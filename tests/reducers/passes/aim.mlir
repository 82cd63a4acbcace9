// RUN: %run-pass %s 'sin.*tanh' | %filecheck %s

// The suspect alone does not fail, so its producer is added.
// CHECK: func.func @main
// CHECK-NEXT: math.sin %arg0
// CHECK-NEXT: math.tanh
// CHECK-NEXT: return

func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %a : tensor<4xf32>
  %1 = math.sin %0 : tensor<4xf32>
  %2 = math.tanh %1 {suspect} : tensor<4xf32>
  %3 = math.cos %2 : tensor<4xf32>
  %4 = math.log %3 : tensor<4xf32>
  return %4 : tensor<4xf32>
}
