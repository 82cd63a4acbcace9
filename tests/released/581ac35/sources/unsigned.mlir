func.func @main(%a: tensor<ui8>, %b: tensor<ui8>) -> tensor<i1> {
  %0 = stablehlo.add %a, %b : tensor<ui8>
  %1 = stablehlo.compare LT, %0, %b : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
  return %1 : tensor<i1>
}
