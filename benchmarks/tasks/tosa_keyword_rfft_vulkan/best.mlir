func.func @main(%a: tensor<1x1x2xf32>) -> tensor<1x1x2xf32> {
  %0, %1 = tosa.rfft2d %a : (tensor<1x1x2xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>)
  return %0 : tensor<1x1x2xf32>
}
