// RUN: %run-pass %s 'addf' | %filecheck %s

// CHECK: %0 = math.exp
// CHECK-NEXT: arith.addf %0, %0

func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %a : tensor<4xf32>
  %1 = math.exp %a : tensor<4xf32>
  %2 = arith.addf %0, %1 : tensor<4xf32>
  return %2 : tensor<4xf32>
}
