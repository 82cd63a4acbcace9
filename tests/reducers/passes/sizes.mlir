// RUN: %run-pass %s '[(]tensor<\d+x16x' | %filecheck %s

// CHECK: (tensor<1x16xf32>, tensor<16x1xf32>) -> tensor<1x1xf32>

func.func @main(%a: tensor<64x16xf32>, %b: tensor<16x48xf32>) -> tensor<64x48xf32> {
  %0 = stablehlo.dot %a, %b : (tensor<64x16xf32>, tensor<16x48xf32>) -> tensor<64x48xf32>
  return %0 : tensor<64x48xf32>
}
