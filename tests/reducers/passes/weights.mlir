// RUN: %run-pass %s '5.0' | %filecheck %s

// CHECK: arith.constant dense<2.000000e+00>
// CHECK-NEXT: arith.constant dense<[5.0

func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %w = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %v = arith.constant dense<[5.0, 6.0, 7.0, 8.0]> : tensor<4xf32>
  %0 = arith.mulf %a, %w : tensor<4xf32>
  %1 = arith.addf %0, %v : tensor<4xf32>
  return %1 : tensor<4xf32>
}
