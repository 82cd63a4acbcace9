// RUN: %run-pass %s 'multiply.*bf16' | %filecheck %s

// CHECK: (%arg0: tensor<4xbf16>) -> tensor<4xbf16>
// CHECK-NEXT: stablehlo.constant dense<3.0{{.*}}> : tensor<4xbf16>
// CHECK-NEXT: %0 = stablehlo.multiply
// CHECK-NEXT: return %0

func.func @main(%a: tensor<4xf32>) -> tensor<4xbf16> {
  %c = stablehlo.constant dense<3.0> : tensor<4xf32>
  %0 = stablehlo.multiply %a, %c : tensor<4xf32>
  %1 = stablehlo.convert %0 : (tensor<4xf32>) -> tensor<4xbf16>
  return %1 : tensor<4xbf16>
}
