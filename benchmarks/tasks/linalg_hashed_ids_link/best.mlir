func.func @main(%a: tensor<1xi64>) -> tensor<1xi64> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%a : tensor<1xi64>) {
  ^bb0(%x: i64):
    %k = arith.constant 47026247687942121848144207491837523525 : i128
    %w = arith.extui %x : i64 to i128
    %r = arith.remui %k, %w : i128
    %n = arith.trunci %r : i128 to i64
    linalg.yield %n : i64
  } -> tensor<1xi64>
  return %0 : tensor<1xi64>
}
