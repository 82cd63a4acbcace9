// RUN: %run-pass %s 'slice' | %filecheck %s

// Dynamic dimensions stay; offsets and sizes follow.
// CHECK: %arg0[0, 0, 0] [1, %c3, 1] [1, 1, 1] : tensor<1x?x1xf32>

func.func @main(%a: tensor<32x?x48xf32>) -> tensor<8x?x48xf32> {
  %c = arith.constant 3 : index
  %0 = tensor.extract_slice %a[20, 0, 0] [8, %c, 48] [1, 1, 1]
      : tensor<32x?x48xf32> to tensor<8x?x48xf32>
  return %0 : tensor<8x?x48xf32>
}

// A convolution's kernel and its number of groups shrink with its image.
// CHECK: feature_group_count = 1 : i64} : (tensor<1x?x1x1xf32>, tensor<1x1x1x1xf32>)

func.func @grouped(%x: tensor<2x?x1x4xf32>, %k: tensor<3x1x2x8xf32>) -> tensor<2x?x1x8xf32> {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
      window = {} {batch_group_count = 1 : i64, feature_group_count = 2 : i64}
      : (tensor<2x?x1x4xf32>, tensor<3x1x2x8xf32>) -> tensor<2x?x1x8xf32>
  return %0 : tensor<2x?x1x8xf32>
}
