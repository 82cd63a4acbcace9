func.func @main(%a: tensor<2x2xi1>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %1 = stablehlo.convert %a : (tensor<2x2xi1>) -> tensor<2x2xf32>
  %0 = stablehlo.dot_general %1, %b, contracting_dims = [1] x [0] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
