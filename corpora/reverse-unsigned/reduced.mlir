func.func @main(%arg0: tensor<1xui16>) -> tensor<1xui16> {
  %0 = stablehlo.reverse %arg0, dims = [0] : tensor<1xui16>
  return %0 : tensor<1xui16>
}
