// RUN: %run-pass %s 'bf16' | %filecheck %s

// CHECK: tensor<4xi32> to tensor<4xbf16>

func.func @main(%a: tensor<4xi8>) -> tensor<4xbf16> {
  %0 = arith.sitofp %a : tensor<4xi8> to tensor<4xbf16>
  return %0 : tensor<4xbf16>
}
