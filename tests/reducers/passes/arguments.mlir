// RUN: %run-pass %s '5.0.*mulf.*addf' | %filecheck %s

// The constant that the failure needs stays one.
// CHECK: func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>)
// CHECK-NEXT: arith.constant dense<[5.0
// CHECK-NEXT: arith.mulf %arg0, %arg1

func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %w = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %v = arith.constant dense<[5.0, 6.0, 7.0, 8.0]> : tensor<4xf32>
  %0 = arith.mulf %a, %w : tensor<4xf32>
  %1 = arith.addf %0, %v : tensor<4xf32>
  return %1 : tensor<4xf32>
}
