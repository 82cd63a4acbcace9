#map = affine_map<() -> ()>
func.func @main(%arg0: tensor<i32>) -> tensor<i32> {
  %0 = linalg.generic {indexing_maps = [#map], iterator_types = []} outs(%arg0 : tensor<i32>) {
  ^bb0(%out: i32):
    %c47026247687942121848144207491837523525_i128 = arith.constant 47026247687942121848144207491837523525 : i128
    %1 = arith.extui %out : i32 to i128
    %2 = arith.remui %c47026247687942121848144207491837523525_i128, %1 : i128
    %3 = arith.trunci %2 : i128 to i32
    linalg.yield %3 : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}
