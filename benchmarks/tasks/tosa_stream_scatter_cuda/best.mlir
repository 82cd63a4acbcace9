func.func @main(%a: tensor<?x2x1xf32>, %i: tensor<?x2xi32>) -> tensor<?x2x1xf32> {
  %0 = tosa.scatter %a, %i, %a : (tensor<?x2x1xf32>, tensor<?x2xi32>, tensor<?x2x1xf32>) -> tensor<?x2x1xf32>
  return %0 : tensor<?x2x1xf32>
}
