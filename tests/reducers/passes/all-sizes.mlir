// RUN: %run-pass %s 'slice' | %filecheck %s

// Dynamic dimensions stay; offsets and sizes follow.
// CHECK: %arg0[0, 0, 0] [1, %c3, 1] [1, 1, 1] : tensor<1x?x1xf32>

func.func @main(%a: tensor<32x?x48xf32>) -> tensor<8x?x48xf32> {
  %c = arith.constant 3 : index
  %0 = tensor.extract_slice %a[20, 0, 0] [8, %c, 48] [1, 1, 1]
      : tensor<32x?x48xf32> to tensor<8x?x48xf32>
  return %0 : tensor<8x?x48xf32>
}
