func.func @main(%a: tensor<64xui8>, %b: tensor<ui8>) -> tensor<ui8> {
  %0 = stablehlo.reduce(%a init: %b) applies stablehlo.multiply across dimensions = [0] : (tensor<64xui8>, tensor<ui8>) -> tensor<ui8>
  return %0 : tensor<ui8>
}
