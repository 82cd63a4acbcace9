// RUN: iree-compile '%s' --iree-hal-target-device=cuda -o '%t'
// END.

func.func @main(%arg0: tensor<8x16xcomplex<f64>>, %arg1: tensor<4x4x2x4xcomplex<f64>>) -> tensor<4x4x2x4xcomplex<f64>> {
  %pack = linalg.pack %arg0 inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %arg1 : tensor<8x16xcomplex<f64>> -> tensor<4x4x2x4xcomplex<f64>>
  return %pack : tensor<4x4x2x4xcomplex<f64>>
}
