func.func @flow(%t: tensor<1x30xf32>) -> tensor<1x12xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %c17 = arith.constant 17 : index
  %0 = flow.tensor.slice %t[%c0, %c17 for %c1, %c12] : tensor<1x30xf32> -> tensor<1x12xf32>
  return %0 : tensor<1x12xf32>
}

func.func @row(%t: tensor<7x20xf32>) -> tensor<9xf32> {
  %c5 = arith.constant 5 : index
  %0 = tensor.extract_slice %t[6, %c5] [1, 9] [1, 1] : tensor<7x20xf32> to tensor<9xf32>
  return %0 : tensor<9xf32>
}

func.func @lanes(%m: memref<4x16xf32>, %pad: f32) -> vector<8xf32> {
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %0 = vector.transfer_read %m[%c3, %c8], %pad {in_bounds = [true]} : memref<4x16xf32>, vector<8xf32>
  return %0 : vector<8xf32>
}
