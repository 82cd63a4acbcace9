// RUN: %run-pass %s 'tanh' | %filecheck %s

// CHECK: math.tanh
// CHECK-NEXT: return

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>, %unused: i32) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = math.exp %a : tensor<4xf32>
  %1 = math.tanh %b : tensor<4xf32>
  %2 = math.sin %b : tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}
