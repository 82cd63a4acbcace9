#map = affine_map<(d0, d1) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
func.func @main(%arg0: tensor<8x32xf32>, %arg1: tensor<4xi32>) -> tensor<4x32xf32> {
  %c8_i32 = arith.constant 8 : i32
  %cst = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<4x32xf32>
  %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<4xi32>) outs(%0 : tensor<4x32xf32>) {
  ^bb0(%in: i32, %out: f32):
    %2 = linalg.index 1 : index
    %3 = arith.index_cast %in : i32 to index
    %extracted = tensor.extract %arg0[%3, %2] : tensor<8x32xf32>
    %4 = arith.cmpi ult, %in, %c8_i32 : i32
    %5 = arith.select %4, %extracted, %cst : f32
    linalg.yield %5 : f32
  } -> tensor<4x32xf32>
  return %1 : tensor<4x32xf32>
}
