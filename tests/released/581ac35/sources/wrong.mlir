func.func @main(%a: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = stablehlo.exponential %a : tensor<4x8xf32>
  %1 = stablehlo.add %0, %a : tensor<4x8xf32>
  %2 = stablehlo.convert %1 : (tensor<4x8xf32>) -> tensor<4x8xi32>
  %3 = stablehlo.convert %2 : (tensor<4x8xi32>) -> tensor<4x8xf32>
  %4 = stablehlo.multiply %3, %0 : tensor<4x8xf32>
  return %4 : tensor<4x8xf32>
}
