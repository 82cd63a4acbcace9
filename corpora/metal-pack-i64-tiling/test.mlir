// RUN: iree-compile '%s' --iree-hal-target-device=metal -o '%t'
// END.

func.func @main(%arg0: tensor<8x16xi32>, %arg1: tensor<4x4x2x4xi32>) -> tensor<4x4x2x4xi32> {
  %pack = linalg.pack %arg0 inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %arg1 : tensor<8x16xi32> -> tensor<4x4x2x4xi32>
  return %pack : tensor<4x4x2x4xi32>
}
